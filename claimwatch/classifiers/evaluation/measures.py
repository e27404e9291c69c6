"""Measures of agreement, each with a 95% percentile bootstrap interval over rows."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 2000
CALIBRATION_BINS = 10
BANDS = 5  # of the reliability table
FEWEST_ROWS = 10  # for an interval

Pair = tuple[str, str]  # the true label, and the predicted one
Values = NDArray[np.float64]  # a measure of the rows themselves, then of each resample


@dataclass(frozen=True)
class Estimate:
    value: float
    rows: int
    low: float | None = None
    high: float | None = None


class Confusion:
    """Drawing rows with replacement is one multinomial draw over the cells of their matrix."""

    def __init__(self, pairs: Iterable[Pair]) -> None:
        cells = Counter(pairs)
        self.rows = cells.total()
        self.support = Counter(true for true, _ in cells.elements())
        self._classes = sorted({label for pair in cells for label in pair} | {"yes"})
        pairs = sorted(cells)
        seen = np.array([cells[pair] for pair in pairs])
        drawn = np.random.default_rng(0).multinomial(self.rows, seen / self.rows, RESAMPLES)
        counts = np.vstack([seen, drawn]).astype(float)
        true, guessed = (np.array(pairs)[:, [side]] == self._classes for side in (0, 1))
        self._true, self._guessed = counts @ true, counts @ guessed
        self._right = counts @ (true & guessed)
        self._yes = self._classes.index("yes")

    def macro_f1(self) -> Estimate | None:
        """Over the classes that occur among the true labels, as `scores.macro_f1`."""
        each = np.where(self._true > 0, self._f1(), np.nan)
        return _estimate(np.nanmean(each, axis=1), self.rows)

    def accuracy(self) -> Estimate | None:
        return _estimate(self._right.sum(axis=1) / self.rows, self.rows)

    def precision(self) -> Estimate | None:
        return _estimate(_ratio(self._right, self._guessed)[:, self._yes], self.rows)

    def recall(self) -> Estimate | None:
        return _estimate(_ratio(self._right, self._true)[:, self._yes], self.rows)

    def share_error(self) -> Estimate | None:
        return _estimate((self._guessed - self._true)[:, self._yes] / self.rows, self.rows)

    def f1(self, label: str) -> Estimate | None:
        return _estimate(self._f1()[:, self._classes.index(label)], self.support[label])

    def _f1(self) -> Values:
        return _ratio(2 * self._right, self._true + self._guessed)


def share(flags: Sequence[bool]) -> Estimate | None:
    rows, true = len(flags), sum(flags)
    drawn = np.random.default_rng(0).binomial(rows, true / rows, RESAMPLES)
    return _estimate(np.append(true, drawn) / rows, rows)


def share_error_among(rows: Sequence[tuple[bool, bool, bool, bool]]) -> Estimate | None:
    """Each row says whether it is flagged, scored, contrarian and on topic."""
    kinds, seen = np.unique(np.array(rows, int), axis=0, return_counts=True)
    drawn = np.random.default_rng(0).multinomial(len(rows), seen / len(rows), RESAMPLES)
    flagged, scored, contrarian, on_topic = (np.vstack([seen, drawn]) @ kinds).T
    return _estimate(_ratio(flagged, scored) - _ratio(contrarian, on_topic), len(rows))


def calibration_error(chances: Sequence[float], truth: Sequence[bool]) -> Estimate | None:
    """The gap between stated and observed chance in bins of equal width, weighed by their rows."""
    bins, gaps = _bins(chances, CALIBRATION_BINS), np.subtract(chances, truth)
    rng, rows = np.random.default_rng(0), len(gaps)

    def error(taken: NDArray[np.int64]) -> float:
        return float(np.abs(np.bincount(bins[taken], gaps[taken])).sum() / rows)

    drawn = (error(rng.integers(rows, size=rows)) for _ in range(RESAMPLES))
    return _estimate(np.array([error(np.arange(rows)), *drawn]), rows)


def reliability(
    chances: Sequence[float], truth: Sequence[bool]
) -> Iterator[tuple[str, Estimate, Estimate | None]]:
    """For each band of chance that has rows: its name, the mean chance, and the true share."""
    bins = _bins(chances, BANDS)
    for band in np.unique(bins).tolist():
        inside = bins == band
        stated = Estimate(round(float(np.mean(chances, where=inside)), 5), int(inside.sum()))
        observed = share(np.asarray(truth)[inside].tolist())
        yield f"{band / BANDS:.1f} to {(band + 1) / BANDS:.1f}", stated, observed


def _bins(chances: Sequence[float], count: int) -> NDArray[np.int64]:
    return np.digitize(chances, np.arange(1, count) / count)


def _ratio(above: Values, below: Values) -> Values:
    return above / np.where(below > 0, below, np.nan)


def _estimate(values: Values, rows: int) -> Estimate | None:
    """None where the measure is undefined, as precision is if nothing was flagged."""
    if np.isnan(values[0]):
        return None
    value = round(float(values[0]), 5)
    low, high = np.nanquantile(values[1:], [0.025, 0.975]).round(5).tolist()
    # Resampling a handful of rows, or rows that all agree, would claim a certainty that it lacks.
    if rows < FEWEST_ROWS or low == high:
        return Estimate(value, rows)
    return Estimate(value, rows, low, high)
