"""A range's headline numbers. Counts are summed and then divided: shares are never averaged."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from claimwatch.analytics.daily import Day, wilson_interval


@dataclass(frozen=True)
class Total:
    """The fields of a day, over a range. If no day is covered, they are None."""

    days: dict[str, int]  # how many are whole, partial and gaps
    posts: int | None = None
    scored: int | None = None
    contrarian: int | None = None
    contrarian_share: float | None = None
    contrarian_share_of_all: float | None = None
    sampling_error_low: float | None = None
    sampling_error_high: float | None = None
    hate_scored: int | None = None
    hate: int | None = None
    hate_share: float | None = None
    claims: dict[str, int] | None = None
    stances: dict[str, int] | None = None
    hate_targets: dict[str, int] | None = None
    not_scored_because: dict[str, int] | None = None
    models: list[str] | None = None


def total(days: Sequence[Day]) -> Total:
    kinds = Counter(day.coverage for day in days)
    coverage = {"whole": kinds["whole"], "partial": kinds["partial"], "gap": kinds["gap"]}
    if kinds["gap"] == len(days):
        return Total(coverage)
    posts, scored, contrarian, hate_scored, hate = (
        sum(getattr(day, name) or 0 for day in days)
        for name in ("posts", "scored", "contrarian", "hate_scored", "hate")
    )
    low, high = wilson_interval(contrarian, scored) if scored else (None, None)
    return Total(
        days=coverage,
        posts=posts,
        scored=scored,
        contrarian=contrarian,
        contrarian_share=contrarian / scored if scored else None,
        contrarian_share_of_all=contrarian / posts if scored else None,
        sampling_error_low=low,
        sampling_error_high=high,
        hate_scored=hate_scored,
        hate=hate,
        hate_share=hate / hate_scored if hate_scored else None,
        claims=_summed(day.claims for day in days),
        stances=_summed(day.stances for day in days),
        hate_targets=_summed(day.hate_targets for day in days),
        not_scored_because=_summed(day.not_scored_because for day in days),
        models=sorted({model for day in days for model in day.models or ()}),
    )


def _summed(counts: Iterable[dict[str, int] | None]) -> dict[str, int]:
    sums: Counter[str] = Counter()
    for day in counts:
        sums.update(day)  # unlike +, this keeps the zeros
    return dict(sums)
