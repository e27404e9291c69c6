"""Load a pretrained model's parts with transformers, from Hugging Face or a folder."""

from typing import Any

import torch
import transformers
from tokenizers import Tokenizer

from claimwatch.classifiers.hardware import Hardware
from claimwatch.classifiers.windows import plain
from claimwatch.errors import UserError


def load(kind: Any, name: str, **options: Any) -> Any:
    """`kind` is a class of transformers. This blocks while the first use downloads."""
    torch.set_num_threads(Hardware().threads)
    transformers.logging.set_verbosity_error()  # it would list a checkpoint's unused layers
    transformers.logging.disable_progress_bar()
    try:
        return kind.from_pretrained(name, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        raise UserError(
            f"Could not load the model '{name}'. Unless it is a folder, its first use needs a "
            f"connection to Hugging Face. {str(error).strip().splitlines()[0]}"
        ) from None


def model(kind: Any, name: str, **options: Any) -> Any:
    return load(kind, name, dtype=torch.float, **options)


def tokenizer(name: str) -> Tokenizer:
    return plain(load(transformers.AutoTokenizer, name).backend_tokenizer)
