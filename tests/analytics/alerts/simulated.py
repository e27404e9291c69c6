"""Seeded series of counts with weekly and daily cycles, drift and over-dispersion."""

from datetime import UTC, datetime

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit, logit, softmax

from claimwatch.analytics.alerts.counts import DAY, Counts
from claimwatch.classifiers.taxonomy import CLAIMS

START = datetime(2021, 1, 4, tzinfo=UTC)  # a Monday


def simulate(
    seed,
    days,
    posts_a_day,
    *,
    step=DAY,
    noise=0.12,
    drift=0.01,
    persistence=0.0,
    tails=None,
    volume=1.0,
    share=1.0,
    every_signal=False,
):
    """`volume` and `share` multiply the true values, as a number or as one for each row.

    On the log or log-odds scale, `noise` is the spread of a day's own effect, and of an hour's
    besides, and `drift` that of a random walk's daily step. `persistence` correlates one day's
    effect with the next, and `tails` draws effects from Student's t with that many degrees.
    """
    random = np.random.default_rng(seed)
    slots = DAY // step
    day, hour = np.divmod(np.arange(days * slots), slots)
    weekend = (day % 7 >= 5) - 2 / 7
    cycle = np.sin(2 * np.pi * (hour - 10) / 24) * (slots > 1)

    def shocks(count):
        if tails:
            return noise * random.standard_t(tails, count) * np.sqrt(1 - 2 / tails)
        return random.normal(0, noise, count)

    def wander():
        own = lfilter([np.sqrt(1 - persistence**2)], [1, -persistence], shocks(days))
        return (random.normal(0, drift, days).cumsum() + own)[day] + shocks(len(day)) * (slots > 1)

    rate = posts_a_day / slots * np.exp(wander() - 0.25 * weekend + 0.5 * cycle)
    posts = random.poisson(rate * volume)
    chance = expit(logit(0.15) + wander() + 0.2 * weekend - 0.1 * cycle)
    columns = {"posts": posts, "contrarian": random.binomial(posts, np.minimum(chance * share, 1))}
    if every_signal:
        columns["hate"] = random.binomial(posts, expit(logit(0.01) + wander()))
        odds = np.stack([wander() - 0.3 * rank for rank in range(len(CLAIMS))], axis=1)
        claims = random.multinomial(columns["contrarian"], softmax(odds, axis=1))
        columns |= {f"claim:{claim}": claims[:, rank] for rank, claim in enumerate(CLAIMS)}
    return Counts.whole(START, step, {name: n.astype(float) for name, n in columns.items()})


def times(factor, rows, where):
    factors = np.ones(rows)
    factors[where] = factor
    return factors
