"""What claimwatch's speed is compared with, and the posts that all of them get."""

import random
import time

import pyarrow.csv

from claimwatch.classifiers.catalogue import SHIPPED, TOKENIZER_FILE
from claimwatch.classifiers.text import prepare

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
FLAGGED_SHARE = 0.15  # about what the paper's first stage passed to its second


def distinct_posts(path):
    """The `text` column of a CSV file, shuffled, with no two texts alike once prepared."""
    table = pyarrow.csv.read_csv(
        path, parse_options=pyarrow.csv.ParseOptions(newlines_in_values=True)
    )
    texts = list({prepare(text): text for text in table["text"].to_pylist()}.values())
    random.Random(0).shuffle(texts)
    return texts


def rate(work, texts):
    started = time.perf_counter()
    work(texts)
    return len(texts) / (time.perf_counter() - started)


def papers_architecture(labels):
    """DeBERTa-v3-large and a tokenizer. Its weights are random, which take the same time."""
    from transformers import (
        DebertaV2Config,
        DebertaV2ForSequenceClassification,
        PreTrainedTokenizerFast,
    )

    config = DebertaV2Config(
        hidden_size=1024,
        pooler_hidden_size=1024,
        num_hidden_layers=24,
        num_attention_heads=16,
        intermediate_size=4096,
        relative_attention=True,
        position_buckets=256,
        pos_att_type=["p2c", "c2p"],
        norm_rel_ebd="layer_norm",
        share_att_key=True,
        position_biased_input=False,
        num_labels=labels,
    )
    file = str(SHIPPED / "default" / TOKENIZER_FILE)
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=file, pad_token="[PAD]")
    return DebertaV2ForSequenceClassification(config).eval(), tokenizer
