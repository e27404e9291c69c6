"""Correct a classifier's share with a random sample of reviews: prediction-powered inference.

The estimate is the model's share, less the part that it flags wrongly, plus the part that it
misses. The interval inverts a score test, as Wilson's does for one proportion, since the usual
normal interval collapses when a small sample happens to hold none of the model's errors.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

Z_95 = 1.959964
_CRITICAL = 3.8415  # the 95th percentile of chi-squared with one degree of freedom
# With one to three hits the test rejects too readily, and coverage would dip to 84%. These values
# put the bound at the 5th percentile of the Poisson mean instead: 0.051, 0.355 and 0.818 hits.
_CRITICAL_FOR_FEW = {1: 17.55, 2: 7.61, 3: 5.82}


@dataclass(frozen=True)
class Stratum:
    """Posts that the model labelled alike, and the answers for a random sample of them."""

    posts: int
    yes: int = 0
    no: int = 0
    unsure: int = 0

    @property
    def sampled(self) -> int:
        return self.yes + self.no + self.unsure


@dataclass(frozen=True)
class Estimate:
    share: float
    low: float
    high: float


def corrected_share(flagged: Stratum, others: Stratum) -> Estimate | None:
    """The share that a review of every post would find, with a 95% interval.

    An unsure answer is not missing at random, so the low end counts it as a no and the high end as
    a yes. None if there is no sure answer.
    """
    return _estimate([stratum for stratum in (flagged, others) if stratum.posts])


def sample_share(flagged: Stratum, others: Stratum) -> Estimate | None:
    """The same from the reviews alone, without the model."""
    return _estimate([_pooled([flagged, others])])


def _pooled(strata: Sequence[Stratum]) -> Stratum:
    return Stratum(*map(sum, zip(*(vars(stratum).values() for stratum in strata), strict=True)))


def _estimate(strata: Sequence[Stratum]) -> Estimate | None:
    if not any(s.yes + s.no for s in strata):
        return None
    whole = _pooled(strata)
    rates = [
        s.yes / (s.yes + s.no) if s.yes + s.no else whole.yes / (whole.yes + whole.no)
        for s in strata
    ]
    share = sum(s.posts * rate for s, rate in zip(strata, rates, strict=True)) / whole.posts
    low = _least([(s.posts, s.sampled, s.yes) for s in strata])
    high = 1 - _least([(s.posts, s.sampled, s.no) for s in strata])
    return Estimate(share, min(low, share), max(high, share))


def _least(strata: Sequence[tuple[int, int, int]]) -> float:
    """The lowest share that the score test accepts, from each stratum's posts, sample and hits."""
    total = sum(posts for posts, _, _ in strata)
    known = sum(hits for posts, sampled, hits in strata if sampled == posts) / total
    # A sample that is much of its stratum is worth more than its size.
    partial = [
        (posts / total, sampled * (posts - 1) / (posts - sampled), hits / sampled)
        for posts, sampled, hits in strata
        if hits and sampled < posts
    ]
    if not partial:
        return known
    observed = sum(weight * rate for weight, _, rate in partial)

    def likeliest(pull: float) -> float:
        """The total of the likeliest rates under a Lagrange multiplier that pulls it down."""
        share = 0.0
        for weight, size, rate in partial:
            b = 1 + (a := pull * weight / size)
            share += weight * 2 * rate / (b + math.sqrt(max(b * b - 4 * a * rate, 0)))
        return share

    # The test's statistic is pull * (observed - likeliest), which grows with the pull.
    critical = _CRITICAL_FOR_FEW.get(sum(hits for *_, hits in strata), _CRITICAL)
    weak, strong = 1e-3, 1e15
    for _ in range(30):
        pull = math.sqrt(weak * strong)
        if pull * (observed - likeliest(pull)) < critical:
            weak = pull
        else:
            strong = pull
    return known + likeliest(pull)
