"""Load a checkpoint with transformers, from Hugging Face or a folder."""

import sys
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer

from claimwatch.classifiers.windows import plain
from claimwatch.errors import UserError


def model(kind: Any, name: str, **options: Any) -> Any:
    """`kind` is one of transformers' Auto classes."""
    return _load(kind, name, dtype=torch.float, **options)


def tokenizer(name: str) -> Tokenizer:
    return plain(_load(transformers.AutoTokenizer, name).backend_tokenizer)


def _load(kind: Any, name: str, **options: Any) -> Any:
    transformers.logging.set_verbosity_error()  # it lists the pretraining head's unused weights
    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    try:
        return kind.from_pretrained(name, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise UserError(f"The checkpoint {name} could not be loaded: {cause}") from None
