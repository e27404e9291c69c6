"""Augmented CARDS as published (Rojas et al.): two checkpoints, the second for flagged posts."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification

from claimwatch.classifiers.engines import hub
from claimwatch.classifiers.engines.runner import TorchEngine
from claimwatch.classifiers.taxonomy import COLUMNS, HEADS, column
from claimwatch.classifiers.windows import Windows, tokenise
from claimwatch.errors import UserError

STAGES = ("contrarian", "claim")  # the published label numbers are in the order of these heads
_TOKENS = 256
_BRACKETED = re.compile(r"\[[^\]]{0,2000}\]")  # bounded, or a run of "[" takes quadratic time


def prepare(text: str) -> str:
    """The authors' preparation, which keeps links, mentions and hashtags."""
    text = unicodedata.normalize("NFKD", _BRACKETED.sub("", text))
    return " ".join(text.encode("ascii", "ignore").decode().replace("_", " ").split())


class Stage(nn.Module):
    def __init__(self, checkpoint: str, **options: Any) -> None:
        super().__init__()
        self.model = hub.model(AutoModelForSequenceClassification, checkpoint, **options)
        self._tokenizer = hub.tokenizer(checkpoint)

    def windows(self, texts: Sequence[str]) -> Windows:
        return tokenise(self._tokenizer, [prepare(text) for text in texts], _TOKENS)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        logits: Tensor = self.model(input_ids=ids, attention_mask=mask.long()).logits
        return logits


class TwoStages:
    def __init__(self, checkpoints: Sequence[str], device: str, threshold: float) -> None:
        if len(checkpoints) != len(STAGES):
            raise UserError("A paper model's `checkpoints` are two: binary, then taxonomy.")
        self._threshold = threshold
        self._stages = {}
        for head, checkpoint in zip(STAGES, checkpoints, strict=True):
            stage = Stage(checkpoint)
            if (found := stage.model.config.num_labels) != len(HEADS[head]):
                raise UserError(f"{checkpoint} has {found} labels, and needs {len(HEADS[head])}.")
            self._stages[head] = stage, TorchEngine(stage, device)

    def overwrite(self, p: NDArray[np.float64], texts: Sequence[str]) -> None:
        """Put the two stages' probabilities for these raw texts into their rows of `p`."""
        rows = np.arange(len(texts))
        for head, (stage, engine) in self._stages.items():
            if len(rows):
                logits = engine.logits(stage.windows([texts[row] for row in rows.tolist()]))
                p[rows, COLUMNS[head]] = softmax(logits.astype(float), axis=1)
            rows = np.flatnonzero(p[:, column("contrarian", "yes")] >= self._threshold)
