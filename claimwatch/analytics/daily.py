"""Posts, shares, claims, hate and stance, by UTC day."""

from dataclasses import dataclass
from datetime import date

from claimwatch.analytics.selection import Selection
from claimwatch.analytics.totals import Coverage, Figures, series
from claimwatch.store.connection import Store


@dataclass(frozen=True)
class Day(Figures):
    day: date
    coverage: Coverage


def daily(
    store: Store, dataset: str, first: date | None = None, last: date | None = None
) -> list[Day]:
    return by_day(store, Selection(dataset, first, last))


def by_day(store: Store, selection: Selection) -> list[Day]:
    """`totals.series`, with dates."""
    points = [dict(vars(point)) for point in series(store, selection)]
    return [Day(point.pop("start").date(), **point) for point in points]
