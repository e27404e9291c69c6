"""Fit the contrarian head again, on rows that the encoder has never seen.

Training rows are far more often contrarian than real ones, and the encoder knows them by heart, so
the head that was trained with it is too sure and flags too much.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from claimwatch.classifiers.network import Network

_RIDGE = 33.0  # against the summed loss; chosen by cross-validation within the validation rows
_BATCH_ROWS = 32


def refit_contrarian(network: Network, rows: Sequence[tuple[list[int], bool]]) -> None:
    """A logistic regression on the pooled states. Each row is its tokens and its label."""
    rows = sorted(rows, key=lambda row: len(row[0]))
    with torch.no_grad():
        features = torch.cat(
            [
                network.pooled([tokens for tokens, _ in rows[start : start + _BATCH_ROWS]])
                for start in range(0, len(rows), _BATCH_ROWS)
            ]
        )
    labels = torch.tensor([int(contrarian) for _, contrarian in rows])
    head = network.heads["contrarian"]
    weight = head.get_parameter("weight")
    optimizer = torch.optim.LBFGS(head.parameters(), max_iter=500, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        value = cross_entropy(head(features), labels) + _RIDGE * weight.square().sum() / len(rows)
        value.backward()
        return value.detach()

    optimizer.step(loss)
