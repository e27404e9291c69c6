"""Make a trained network's probabilities true, on rows that it has never seen.

Training rows are far more often contrarian than real ones, by another factor in each set, and the
network knows them by heart. So each head gets a temperature, the main ones get a bias, and the
contrarian head gets a shift for each set that a text reads like. All of it folds into the head.
"""

from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from claimwatch.classifiers.corpus import Example
from claimwatch.classifiers.scores import macro_f1
from claimwatch.classifiers.sets import RANDOM_POSTS, Allowed
from claimwatch.classifiers.taxonomy import COLUMNS, HEADS, OUTPUTS, column
from claimwatch.classifiers.training.losses import FromLabels

_WITH_BIAS = ("contrarian", "stance", "hate")
_RIDGE = 1.0  # against the summed loss, so that a handful of rows moves nothing far
# A post cannot always be told from Waterloo's, which are flagged by a narrower rule. Without this
# weight they would pull down the probabilities, and so the shares, of the posts that users have.
_RANDOM_POST_WEIGHT = 12.0


def calibrate(head: nn.Linear, logits: Tensor, validation: Sequence[Example]) -> None:
    weights = [_RANDOM_POST_WEIGHT if e.source == RANDOM_POSTS else 1.0 for e in validation]
    loss = FromLabels([_trusted(e) for e in validation], weights, smoothing=0)
    heads = torch.tensor([number for number, names in enumerate(HEADS.values()) for _ in names])
    biased = torch.tensor([name in _WITH_BIAS for name, names in HEADS.items() for _ in names])
    sizes = (len(HEADS), OUTPUTS, len(HEADS["source"]))
    free = log_scales, biases, shifts = [torch.zeros(size, requires_grad=True) for size in sizes]

    def change() -> tuple[Tensor, Tensor]:
        matrix = torch.diag(log_scales.exp()[heads])
        matrix[column("contrarian", "yes"), COLUMNS["source"]] = shifts - shifts.mean()
        return matrix, biases * biased

    def objective() -> Tensor:
        optimizer.zero_grad()
        value: Tensor = loss(nn.functional.linear(logits, *change()), torch.arange(len(logits)))
        value = value * len(logits) + _RIDGE * torch.cat(free).square().sum()
        value.backward()
        return value.detach()

    optimizer = torch.optim.LBFGS(free, max_iter=100, line_search_fn="strong_wolfe")
    optimizer.step(objective)
    with torch.no_grad():
        matrix, bias = change()
        bias += _case_biases(nn.functional.linear(logits, matrix, bias), validation)
        matrix, bias = matrix.to(head.weight.device), bias.to(head.weight.device)
        head.bias.copy_(matrix @ head.bias + bias)
        head.weight.copy_(matrix @ head.weight)


def _trusted(example: Example) -> Allowed:
    """Other sets only imply a stance, and for some of their rows."""
    implied = example.source != RANDOM_POSTS
    return {
        head: names for head, names in example.allowed.items() if head != "stance" or not implied
    }


def _case_biases(logits: Tensor, validation: Sequence[Example]) -> Tensor:
    """CASE is scored by macro F1, so its heads lean toward rare classes as far as that gains."""
    biases = torch.zeros(OUTPUTS)
    for head in (name for name in HEADS if name.startswith("case_")):
        rows = [row for row, e in enumerate(validation) if head in e.allowed]
        if not (truth := [HEADS[head].index(validation[row].allowed[head][0]) for row in rows]):
            continue
        counts = Counter(truth)
        rarity = -torch.tensor([1.0 + counts[n] for n in range(len(HEADS[head]))]).log()
        own = logits[rows, COLUMNS[head]]
        gains = {
            lean: macro_f1(truth, (own + lean * rarity).argmax(dim=1).tolist())
            for lean in (0.0, 0.25, 0.5, 0.75, 1.0)
        }
        biases[COLUMNS[head]] = max(gains, key=gains.__getitem__) * (rarity - rarity.mean())
    return biases
