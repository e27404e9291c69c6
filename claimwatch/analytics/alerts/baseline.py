"""How surprising each day's count is, given the days before it. docs/alerts.md gives the method.

A count is binomial around log-odds that drift, differ by weekday and have noise of their own from
day to day. A Kalman filter follows the seven weekday levels, and the size of the noise has a
posterior on a grid, so a tail probability allows for what is not yet known of either. A plain
count is a share of a vast total, which makes it Poisson.

Arrays are days by series. Series are independent, and NaN is a day that was not observed.
"""

import hashlib
import threading
from collections import OrderedDict
from copy import deepcopy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, ndtr, xlogy

from claimwatch.analytics.alerts.counts import Flags, Floats

VAST = 1e13
HISTORY_DAYS = 14  # observed before anything is judged
SETTLING_DAYS = 3  # observed after a change of model or search terms, likewise
SHIFT_DAYS = 10  # a departure that lasts this long is the new normal
# A day's baseline is learned from the start of the calendar term before its own. So a live run
# reads a bounded stretch, and still gets exactly the numbers of a replay from the first day.
TERM_DAYS = 91

_NOISE = np.geomspace(0.03, 1.5, 24)[:, None] ** 2  # variances of the log-odds
_NOISE_PRIOR = -0.5 * (np.log(np.sqrt(_NOISE) / 0.15) / 0.9) ** 2
_NOISE_MEMORY = 0.99  # a day
_DRIFT = 0.01  # the level's variance a day, as a part of the noise
_LEAST_DRIFT = 0.007**2
_WEEKDAY_DRIFT = 0.004**2
_SPIKE_BEGINS, _SPIKE_LASTS = 0.03, 0.5  # the prior chances that a day is an outlier
_UPWARD = 2  # outliers are mostly rises, and rises taken for noise would hide the next one
_RETURN_DAYS = 28
_WEEKEND = np.array([0, 0, 0, 0, 0, 1, 1]) - 2 / 7
_WEEKDAY_DRIFTS = _WEEKDAY_DRIFT * np.eye(7)[..., None]

_UNSETTLED_DAYS = 2  # the last ones, whose counts are likely to differ in the next run
_RUNS_SAVED = 32  # each of up to 2 MB, for hours
_saved: OrderedDict[bytes, tuple["_Filter", list[Floats]]] = OrderedDict()
_saving = threading.Lock()


@dataclass(frozen=True)
class Forecast:
    """`above` and `below` are the chances of a count as high and as low: NaN where not judged."""

    rate: Floats
    above: Floats
    below: Floats
    spread: Floats  # the standard deviation of the day's log-odds, before sampling


def history_start(day: int) -> int:
    """The first day that bears on this one. Days are `date.toordinal()`."""
    return (day // TERM_DAYS - 1) * TERM_DAYS


def forecast(hits: Floats, trials: Floats, first_day: int, learn: Flags, resets: Flags) -> Forecast:
    """Days without `learn` are judged but teach nothing. At a reset the level is forgotten."""
    found = np.full((4, *hits.shape), np.nan)
    learn = learn & (trials > 0) & ~np.isnan(hits)
    weekdays = (first_day + np.arange(len(hits)) - 1) % 7
    for term in range(-(first_day % TERM_DAYS), len(hits), TERM_DAYS):
        span, own = (slice(max(day, 0), term + TERM_DAYS) for day in (term - TERM_DAYS, term))
        if learn[span].any():
            days = _Days(hits[span], trials[span], learn[span], resets[span], weekdays[span])
            found[:, own] = _follow(days, own.start - span.start)
    return Forecast(*found)


class _Days(NamedTuple):
    hits: Floats
    trials: Floats
    learn: Flags
    resets: Flags
    weekdays: NDArray[np.int_]


def _follow(days: _Days, unjudged: int) -> Floats:
    """The forecasts after the first `unjudged` days.

    New posts change only the last days, so this goes on from an earlier run over the same first
    ones, if there was one.
    """
    state = _Filter(days.hits, days.trials, days.learn, days.weekdays)
    digest = hashlib.blake2b(b"%d" % unjudged + state.levels.tobytes() + state.covariance.tobytes())
    names = []  # of all that has gone in by each day
    for inputs in zip(*days, strict=True):
        digest.update(b"".join(part.tobytes() for part in inputs))
        names.append(digest.digest())
    done = 0
    results: list[Floats] = []
    with _saving:
        if known := [done for done, name in enumerate(names, 1) if name in _saved]:
            done = known[-1]
            _saved.move_to_end(names[done - 1])
            state, results = deepcopy(_saved[names[done - 1]])
    for day in range(done, len(names)):
        hits, trials, learn, reset, weekday = (part[day] for part in days)
        result = state.step(hits, trials, learn, reset, weekday, judge=day >= unjudged)
        if result is not None:
            results.append(result)
        if day == len(names) - 1 - _UNSETTLED_DAYS:
            with _saving:
                _saved[names[day]] = deepcopy((state, results))
                if len(_saved) > _RUNS_SAVED:
                    _saved.popitem(last=False)
    return np.stack(results, axis=1)


class _Filter:
    def __init__(
        self, hits: Floats, trials: Floats, learn: Flags, weekdays: NDArray[np.int_]
    ) -> None:
        """The prior is centred on the first days observed, none of which is judged."""
        width = hits.shape[1]
        early = learn & (learn.cumsum(axis=0) <= HISTORY_DAYS)
        odds = np.where(early, _log_odds(hits, trials), np.nan)
        centre = _median(odds)
        # A strong weekly cycle must widen the prior, or every weekend would be an outlier.
        zero = np.zeros((1, width))
        cycle = [_median(np.vstack([odds[weekdays == day] - centre, zero])) for day in range(7)]
        spread = 0.04**2 + np.mean(np.square(cycle), axis=0) / 2
        self.levels = np.tile(centre, (7, 1))
        self.covariance = (
            0.5**2
            + np.eye(7)[..., None] * spread
            + np.outer(_WEEKEND, _WEEKEND)[..., None] * (0.15**2 + 2 * spread)
        )
        self.evidence = np.zeros((len(_NOISE), width))
        self.to_wait = np.full(width, HISTORY_DAYS)
        self.in_spike = np.zeros(width)
        self.lost = np.zeros(width, bool)
        self.recent = np.zeros((2, SHIFT_DAYS, width))  # errors, and the same as z-scores
        self.weekday_runs = np.zeros((7, width))
        self.last_shift = np.zeros(width)
        self.since_shift = np.zeros(width)

    def step(
        self, hits: Floats, trials: Floats, learn: Flags, reset: Flags, weekday: int, judge: bool
    ) -> Floats | None:
        """Learn from a day. With `judge`, also give its four lines of `Forecast`."""
        seen = (trials > 0) & ~np.isnan(hits)
        hits, trials = np.where(seen, hits, 0), np.where(seen, trials, 1)
        odds = _log_odds(hits, trials)
        self._forget(reset, learn, odds - self.levels[weekday])
        belief = _NOISE_PRIOR + self.evidence
        belief = np.exp(belief - belief.max(axis=0))
        belief /= belief.sum(axis=0)
        noise = np.exp((belief * np.log(_NOISE)).sum(axis=0))
        self.covariance += (_DRIFT * noise + _LEAST_DRIFT + _WEEKDAY_DRIFTS) * (
            self.to_wait < HISTORY_DAYS
        )
        doubt = self.covariance[weekday, weekday].copy()
        self._return_from_shift(hits, trials, learn, weekday, doubt + noise)
        level = self.levels[weekday].copy()

        z, _, information = _fit(hits, trials, level, doubt + _NOISE)
        widening, found = np.sqrt(1 + (doubt + _NOISE) * information), None
        if judge:
            # Half a count's worth of z makes a tail include the count itself, as a small one must.
            half = np.minimum(0.5 * np.sqrt(information) / (hits + 0.5) / widening, 0.5)
            tails = ((belief * ndtr(half - side * z)).sum(axis=0) for side in (1, -1))
            spread = np.sqrt(doubt + (belief * _NOISE).sum(axis=0))
            found = np.array([expit(level), *tails, spread])
            found[:3, ~(seen & (self.to_wait <= 0))] = np.nan

        chance = _SPIKE_BEGINS + (_SPIKE_LASTS - _SPIKE_BEGINS) * self.in_spike
        usual = (1 - chance) * np.exp(-(z**2) / 2) / widening
        outlier = chance / np.sqrt(1 + 2 * (hits + 0.5) * (1 - hits / (trials + 1)))
        outlier *= np.where(hits > trials * expit(level), _UPWARD, 1)
        self.evidence = np.where(
            learn, _NOISE_MEMORY * self.evidence + np.log(usual + outlier), self.evidence
        )
        likelihood = (belief * usual).sum(axis=0)
        trust = learn * likelihood / (likelihood + outlier)
        self.in_spike = np.where(learn, 1 - trust, self.in_spike)
        score = self._update(hits, trials, weekday, noise, trust)
        self._follow_shifts(learn, weekday, odds - level, score, noise)
        self.to_wait -= learn
        return found

    def _update(
        self, hits: Floats, trials: Floats, weekday: int, noise: Floats, trust: Floats
    ) -> Floats:
        level, shared = self.levels[weekday], self.covariance[weekday].copy()
        variance = shared[weekday] + noise
        z, mode, information = _fit(hits, trials, level, variance)
        self.levels += trust * shared * (mode - level) / variance
        self.covariance -= trust * shared[:, None] * shared / (variance + 1 / information)
        return z

    def _forget(self, reset: Flags, learn: Flags, error: Floats) -> None:
        if not (reset.any() or self.lost.any()):
            return
        self.lost |= reset
        self.to_wait[reset] = np.maximum(self.to_wait[reset], SETTLING_DAYS)
        self.evidence[:, reset] /= 4
        self.recent[..., reset] = self.last_shift[reset] = 0
        found = self.lost & learn
        self.levels += found * error
        self.covariance += found * 0.5**2
        self.lost &= ~found

    def _follow_shifts(
        self, learn: Flags, weekday: int, error: Floats, z: Floats, noise: Floats
    ) -> None:
        today = np.array([error, z])[:, None]
        self.recent = np.where(learn, np.concatenate([self.recent[:, 1:], today], 1), self.recent)
        errors, scores = self.recent
        shifted = learn & ((scores * np.sign(z) > 1.5).sum(axis=0) >= SHIFT_DAYS - 1)
        self.since_shift += learn
        if shifted.any():
            self.last_shift[shifted] = np.median(errors[:, shifted], axis=0)
            self.levels += shifted * self.last_shift
            self.covariance += shifted * noise / 2
            self.recent[..., shifted] = self.since_shift[shifted] = 0
            self.weekday_runs[:, shifted] = 0

        # The same weekday out of line four weeks running is a new weekly habit.
        runs, side = self.weekday_runs[weekday], np.sign(z) * (np.abs(z) > 2.5)
        runs[:] = np.where(learn, np.where(runs * side > 0, runs + side, side), runs)
        habit = np.abs(runs) >= 4
        self.levels[weekday] += habit * error
        self.covariance[weekday, weekday] += habit * noise
        runs[habit] = 0

    def _return_from_shift(
        self, hits: Floats, trials: Floats, learn: Flags, weekday: int, variance: Floats
    ) -> None:
        """The end of a long spike is not a gap, nor the end of a long lull a spike."""
        lately = learn & (self.last_shift != 0) & (self.since_shift < _RETURN_DAYS)
        if lately.any():
            level = self.levels[weekday]
            now, former = _fit(hits, trials, np.stack([level, level - self.last_shift]), variance)[
                0
            ]
            back = lately & (np.abs(now) > 3) & (np.abs(former) < 2.5)
            self.levels -= back * self.last_shift
            self.last_shift[back] = 0


def _fit(
    hits: Floats, trials: Floats, level: Floats, variance: Floats
) -> tuple[Floats, Floats, Floats]:
    """By Laplace's method: the count as a z-score, the likeliest log-odds, their information."""
    weight = variance * (hits + 0.5) * (1 - (hits + 0.5) / (trials + 1))
    mode = (level + weight * _log_odds(hits, trials)) / (1 + weight)
    for _ in range(3):
        rate = expit(mode)
        slope = hits - trials * rate - (mode - level) / variance
        mode = mode + (slope / (trials * rate * (1 - rate) + 1 / variance)).clip(-2, 2)
    rate = expit(mode)
    fitted, rest = trials * rate, trials - hits
    deviance = xlogy(hits, hits / fitted) + rest * np.log1p(
        np.where(rest > 0, (fitted - hits) / (trials - fitted), 0)
    )
    z = np.sqrt(np.maximum(2 * deviance, 0) + (mode - level) ** 2 / variance)
    return np.sign(hits - trials * expit(level)) * z, mode, fitted * (1 - rate)


def _log_odds(hits: Floats, trials: Floats) -> Floats:
    return np.asarray(logit((hits + 0.5) / (trials + 1)))


def _median(values: Floats) -> Floats:
    """Down each column, without its NaNs. An empty column gives 0."""
    ordered, known = np.sort(values, axis=0), (~np.isnan(values)).sum(axis=0)
    middle = np.stack([np.maximum(known - 1, 0) // 2, known // 2])
    return np.asarray(np.nan_to_num(np.take_along_axis(ordered, middle, axis=0).mean(axis=0)))
