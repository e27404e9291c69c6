"""What training minimises: the distance from labels, or from a teacher's answers."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from claimwatch.classifiers.sets import Allowed
from claimwatch.classifiers.taxonomy import COLUMNS, HEADS, OUTPUTS, column

_HEAD_WEIGHTS = {"contrarian": 1.5, "stance": 0.7, "hate_target": 0.5, "source": 0.2}
_TEMPERATURE = 2.0
_NEVER = -1e4  # as a logit


class _ByHead(nn.Module):
    """Lays a row's columns out as heads by classes, so that all heads take one operation."""

    def __init__(self) -> None:
        super().__init__()
        places = torch.zeros(len(HEADS), max(map(len, HEADS.values())), OUTPUTS)
        for number, columns in enumerate(COLUMNS.values()):
            places[number, : columns.stop - columns.start, columns].fill_diagonal_(1)
        self.places = nn.Buffer(places.flatten(end_dim=1).T.contiguous())
        self.exists = nn.Buffer(places.any(dim=2))
        self.head_weights = nn.Buffer(torch.tensor([_HEAD_WEIGHTS.get(h, 1.0) for h in HEADS]))

    def by_head(self, rows: Tensor) -> Tensor:
        return (rows @ self.places).view(len(rows), *self.exists.shape)

    def log_probabilities(self, logits: Tensor) -> Tensor:
        return self.by_head(logits).masked_fill(~self.exists, _NEVER).log_softmax(dim=2)


class FromLabels(_ByHead):
    """Minus the log of the probability given to the classes that each label allows."""

    def __init__(
        self,
        labels: Sequence[Allowed],
        weights: Sequence[float],
        excess_log_odds: Sequence[float] | None = None,
        smoothing: float = 0.02,
    ) -> None:
        """A row's known excess of contrarian neighbours is kept out of what the model learns."""
        super().__init__()
        allowed = np.zeros((len(labels), OUTPUTS), np.float32)
        for row, label in enumerate(labels):
            allowed[row, [column(head, name) for head in label for name in label[head]]] = 1
        self.allowed = nn.Buffer(self.by_head(torch.from_numpy(allowed)).bool())
        known = self.allowed.any(dim=2)
        self.weights = nn.Buffer(known * self.head_weights * torch.tensor(weights)[:, None])
        self.excess = nn.Buffer(torch.zeros(len(labels), OUTPUTS))
        self.excess[:, column("contrarian", "yes")] = torch.tensor(excess_log_odds or 0.0)
        self._smoothing = smoothing

    def forward(self, logits: Tensor, rows: Tensor) -> Tensor:
        log_p = self.log_probabilities(logits + self.excess[rows])
        right = log_p.masked_fill(~self.allowed[rows], _NEVER).logsumexp(dim=2)
        evenly = (log_p * self.exists).sum(dim=2) / self.exists.sum(dim=1)
        return -((right + self._smoothing * evenly) * self.weights[rows]).sum() / len(rows)


class FromTeacher(_ByHead):
    """The divergence from a teacher's softened probabilities (Hinton et al. 2015)."""

    def __init__(self, teacher_logits: NDArray[np.float32]) -> None:
        super().__init__()
        logits = torch.from_numpy(teacher_logits)
        self.targets = nn.Buffer(logits)
        self.weights = nn.Buffer(self.head_weights.repeat(len(logits), 1))
        # A claim matters where there is one, a target where there is hate, and CASE hardly at all.
        for number, head in enumerate(HEADS):
            if first := {"claim": "contrarian", "hate_target": "hate"}.get(head):
                chance = (logits[:, COLUMNS[first]] / _TEMPERATURE).softmax(dim=1)[:, 1]
                self.weights[:, number] *= 2 * chance
            elif head.startswith("case_"):
                self.weights[:, number] *= 0.1

    def forward(self, logits: Tensor, rows: Tensor) -> Tensor:
        wanted = self.log_probabilities(self.targets[rows] / _TEMPERATURE)
        given = self.log_probabilities(logits / _TEMPERATURE)
        divergence = (wanted.exp() * (wanted - given)).sum(dim=2)
        return _TEMPERATURE**2 * (divergence * self.weights[rows]).sum() / len(rows)
