"""Checkpoints of a few thousand random weights, built on the spot."""

from importlib.util import find_spec

from tests.required import require

require(find_spec("transformers"), 'These tests need the extra: pip install ".[torch]"')

import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from tests.classifiers.conftest import SUBJECTS

MARKS = {"cls": "[CLS]", "pad": "[PAD]", "sep": "[SEP]", "unk": "[UNK]", "mask": "[MASK]"}
WORDS = [*MARKS.values(), *SUBJECTS, "the", "hoax", "fact", "it", "is"]
SIZES = {"hidden_size": 16, "intermediate_size": 24, "num_attention_heads": 2}
USUAL = SIZES | {"num_hidden_layers": 1, "pad_token_id": 1, "initializer_range": 0.2}


def checkpoint(folder, architecture, task="ForMaskedLM", **options):
    torch.manual_seed(0)
    config = getattr(transformers, f"{architecture}Config")(
        vocab_size=len(WORDS), **USUAL | options
    )
    getattr(transformers, architecture + task)(config).save_pretrained(folder)
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "[UNK]"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    marks = {f"{role}_token": mark for role, mark in MARKS.items()}
    fast = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **marks)
    fast.save_pretrained(folder)
    return str(folder)
