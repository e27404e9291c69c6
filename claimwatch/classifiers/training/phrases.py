"""Fit a compact network's table of phrases, which is a linear model of its own.

It is fitted apart from the encoder, so the two make unlike mistakes and gain from being averaged.
"""

import torch
from torch import nn

from claimwatch.classifiers.engines.compact import Compact
from claimwatch.classifiers.taxonomy import OUTPUTS
from claimwatch.classifiers.windows import Windows
from claimwatch.progress import OnStep

WEIGHT = 0.55  # of its logits, where the encoder's have 1
_STEPS = 40
_RATE = 0.3
_RIDGE = 0.3  # against the summed loss
_TYPICAL_RARITY = 5.0


def fit(network: Compact, windows: Windows, loss: nn.Module, on_step: OnStep) -> None:
    """Minimise `loss` over all the rows at once, with rare phrases held back less, as in TF-IDF."""
    places, texts = [], []
    for rows, length in windows.runs(2**16):
        found, _ = network.phrases_in(*map(torch.from_numpy, windows.padded(rows, length)))
        places.append(found.flatten())
        texts.append(torch.from_numpy(rows).repeat_interleave(found.shape[1]))
    phrases, owners = torch.cat(places), torch.cat(texts)
    weights = owners.bincount().double().rsqrt().float()[owners]
    by_text = _Product(owners, phrases, weights, len(windows))
    by_phrase = _Product(phrases, owners, weights, len(network.phrases))
    counts = by_phrase.counts[:, None]
    rarity = (len(windows) / counts.clamp(min=1)).log1p() * (counts > 1) / _TYPICAL_RARITY

    table, bias = torch.zeros(network.phrases.shape), torch.zeros(OUTPUTS)
    optimizer = torch.optim.Adam([table, bias], betas=(0.8, 0.95), fused=True)
    loss.cpu()
    for step in range(_STEPS):
        logits = (by_text(table * rarity) + bias).requires_grad_()
        summed = loss(logits, torch.arange(len(windows))) * len(windows)
        [slope] = torch.autograd.grad(summed, logits)
        table.grad, bias.grad = by_phrase(slope) * rarity + _RIDGE * table, slope.sum(dim=0)
        optimizer.param_groups[0]["lr"] = _RATE * (1 - step / _STEPS)
        optimizer.step()
        on_step(step + 1, _STEPS)
    with torch.no_grad():
        network.phrases.copy_(table * rarity)
        network.head.weight[:, -OUTPUTS:] = WEIGHT * torch.eye(OUTPUTS)
        network.head.bias.add_(WEIGHT * bias.to(network.head.bias.device))
        for part in network.head.parameters():
            part.div_(1 + WEIGHT)  # a mean, so that probabilities hold even with no calibration


class _Product:
    """Multiplies by a sparse matrix. torch's own sparse matrices are in beta."""

    def __init__(
        self, rows: torch.Tensor, columns: torch.Tensor, values: torch.Tensor, height: int
    ) -> None:
        order = rows.argsort(stable=True)
        self._columns, self._values = columns[order], values[order]
        self.counts = rows.bincount(minlength=height)
        self._starts = self.counts.cumsum(0) - self.counts

    def __call__(self, dense: torch.Tensor) -> torch.Tensor:
        return nn.functional.embedding_bag(
            self._columns, dense, self._starts, mode="sum", per_sample_weights=self._values
        )
