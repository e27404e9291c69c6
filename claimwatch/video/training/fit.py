"""Fit probes and their fusion. Whatever is tuned is tuned on videos that were held out."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve
from scipy.optimize import minimize
from scipy.special import log_softmax

from claimwatch.errors import UserError
from claimwatch.video import head
from claimwatch.video.encoders import Vectors
from claimwatch.video.head import STANCES, Table
from claimwatch.video.pairs import Pair

FOLDS = 5

_PENALTIES = (3, 6, 12, 25, 50)  # of a probe, for each of its inputs
_FUSION_PENALTY = 0.1


class FittedProbe(NamedTuple):
    weights: Table
    held_out: Table  # each pair's scores, from a probe that never saw its video


def folds(pairs: Sequence[Pair]) -> NDArray[np.intp]:
    """A fold for each pair. A video's pairs are alike, so they stay together."""
    names, video = np.unique([pair.video for pair in pairs], return_inverse=True)
    if len(names) < FOLDS:
        raise UserError(f"Training needs {FOLDS} videos outside the test split, not {len(names)}.")
    return video % FOLDS


def targets(pairs: Sequence[Pair]) -> Table:
    return np.eye(len(STANCES))[[STANCES.index(pair.label) for pair in pairs]]


def probe(vectors: Vectors, pairs: Sequence[Pair]) -> FittedProbe:
    """Ridge regression, with the penalty whose held-out error is least."""
    fold, truth = folds(pairs), targets(pairs)
    truth -= truth.mean(axis=0)
    mean, spread = vectors.mean(axis=0, dtype=float), vectors.std(axis=0, dtype=float) + 1e-6
    inputs = (vectors - mean) / spread
    weighted = inputs * _importance(vectors, pairs)[:, None]
    gram, moments, identity = weighted.T @ inputs, weighted.T @ truth, np.eye(len(mean))

    def ridge(gram: Table, moments: Table, penalty: int) -> Table:
        weights: Table = solve(gram + penalty * len(mean) * identity, moments, assume_a="pos")
        return weights

    held_out = {penalty: np.zeros_like(truth) for penalty in _PENALTIES}
    for out in (fold == number for number in range(FOLDS)):
        rest = gram - weighted[out].T @ inputs[out], moments - weighted[out].T @ truth[out]
        for penalty, scores in held_out.items():
            scores[out] = inputs[out] @ ridge(*rest, penalty)
    best = min(_PENALTIES, key=lambda penalty: np.square(held_out[penalty] - truth).sum())
    weights = ridge(gram, moments, best) / spread[:, None]
    return FittedProbe(np.vstack([weights, -mean @ weights]), held_out[best])


def _importance(vectors: Vectors, pairs: Sequence[Pair]) -> Table:
    """A sentence that spans several frames counts once, and a long video less than its length."""
    inputs = [(pair.video, row.tobytes()) for pair, row in zip(pairs, vectors, strict=True)]
    copies, lengths = Counter(inputs), Counter(pair.video for pair in pairs)
    each = np.array([1 / copies[item] / lengths[item[0]] ** 0.5 for item in inputs])
    each /= each.mean()
    return each


def fusion(inputs: Table, truth: Table) -> Table:
    """Logistic regression. Fitted on held-out scores, it trusts each probe as far as it should."""
    padded = np.hstack([inputs, np.ones((len(inputs), 1))])

    def loss(flat: Table) -> tuple[float, Table]:
        weights = flat.reshape(-1, len(STANCES))
        logs = log_softmax(padded @ weights, axis=1)
        value = _FUSION_PENALTY / 2 * flat @ flat - (truth * logs).sum()
        return value, _FUSION_PENALTY * flat + (padded.T @ (np.exp(logs) - truth)).ravel()

    start = np.zeros(padded.shape[1] * len(STANCES))
    fitted: Table = minimize(loss, start, jac=True, method="L-BFGS-B").x
    return fitted.reshape(-1, len(STANCES))


def cross_validated(inputs: Table, pairs: Sequence[Pair]) -> Table:
    """Each pair's probabilities, from a fusion that was fitted without its video."""
    fold, truth = folds(pairs), targets(pairs)
    chances = np.zeros_like(truth)
    for out in (fold == number for number in range(FOLDS)):
        chances[out] = head.probabilities(inputs[out], fusion(inputs[~out], truth[~out]))
    return chances
