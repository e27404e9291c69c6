"""Accuracy and weighted F1, with intervals from resampling whole videos."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from claimwatch.video.head import STANCES, Table
from claimwatch.video.pairs import Pair

_RESAMPLES = 10_000


def confusions(pairs: Sequence[Pair], guesses: NDArray[np.intp]) -> Table:
    """Matrices of truth by guess: first of all the videos, then of each resample of them.

    Every call draws the same resamples, so two models can be compared draw by draw.
    """
    names, video = np.unique([pair.video for pair in pairs], return_inverse=True)
    each = np.zeros((len(names), len(STANCES), len(STANCES)))
    np.add.at(each, (video, np.array([STANCES.index(pair.label) for pair in pairs]), guesses), 1)
    even = np.full(len(names), 1 / len(names))
    draws = np.random.default_rng(0).multinomial(len(names), even, _RESAMPLES)
    return np.tensordot(np.vstack([np.ones(len(names)), draws]), each, axes=1)


def accuracy(confusions: Table) -> Table:
    result: Table = confusions.trace(axis1=1, axis2=2) / confusions.sum(axis=(1, 2))
    return result


def weighted_f1(confusions: Table) -> Table:
    true, guessed = confusions.sum(axis=2), confusions.sum(axis=1)
    f1 = 2 * confusions.diagonal(axis1=1, axis2=2) / np.maximum(true + guessed, 1)
    result: Table = (f1 * true).sum(axis=1) / true.sum(axis=1)
    return result


def with_interval(name: str, values: Table | None) -> dict[str, float | None]:
    """The value, and the middle 95% of its resamples."""
    names = (name, f"{name}_low", f"{name}_high")
    if values is None:
        return dict.fromkeys(names)
    found = (values[0], *np.quantile(values[1:], [0.025, 0.975]))
    return {key: round(float(value), 4) for key, value in zip(names, found, strict=True)}
