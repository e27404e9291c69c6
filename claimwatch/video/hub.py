"""Load a pretrained model's parts from Hugging Face, or from a folder."""

from typing import Any

import torch
from transformers.utils import logging

from claimwatch.classifiers.encoder import Hardware
from claimwatch.errors import UserError


def load(kind: Any, name: str, **options: Any) -> Any:
    """Blocks while the first use downloads it."""
    if threads := Hardware().threads:
        torch.set_num_threads(threads)
    logging.set_verbosity_error()  # it would report every layer of a checkpoint that is not used
    logging.disable_progress_bar()
    try:
        return kind.from_pretrained(name, **options)
    except (OSError, ValueError) as error:
        raise UserError(
            f"Could not load the model '{name}'. Its first use needs a connection to Hugging "
            f"Face. {str(error).splitlines()[0]}"
        ) from None
