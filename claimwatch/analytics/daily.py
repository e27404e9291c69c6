"""Posts, shares, claims, hate and stance, by UTC day."""

import math
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from claimwatch.classifiers.taxonomy import CLAIMS, HATE_TARGETS, STANCES
from claimwatch.store import rollups
from claimwatch.store.connection import Store

_DAILY = """
SELECT day, coverage, totals.* EXCEPT (dataset, step, start)
FROM (SELECT day, coverage FROM days WHERE dataset = %(dataset)s) AS days
LEFT JOIN (SELECT * FROM totals WHERE dataset = %(dataset)s AND step = 'day') AS totals
    ON day = toDate(start)
ORDER BY day
"""
_Z_95 = 1.959964


@dataclass(frozen=True)
class Day:
    """One day's numbers. In a gap all of them are None: nobody knows what was posted."""

    day: date
    coverage: Literal["whole", "partial", "gap"]
    posts: int | None = None
    scored: int | None = None
    contrarian: int | None = None
    contrarian_share: float | None = None  # of scored posts
    contrarian_share_of_all: float | None = None  # of all posts, as in the paper
    # A 95% interval for contrarian_share. It leaves out the model's own errors.
    sampling_error_low: float | None = None
    sampling_error_high: float | None = None
    hate_scored: int | None = None
    hate: int | None = None
    hate_share: float | None = None  # of hate_scored
    claims: dict[str, int] | None = None
    stances: dict[str, int] | None = None
    hate_targets: dict[str, int] | None = None
    not_scored_because: dict[str, int] | None = None
    models: list[str] | None = None


def daily(
    store: Store, dataset: str, first: date | None = None, last: date | None = None
) -> list[Day]:
    """Every day of the range that lies between the dataset's first and last post, gaps included."""
    rollups.refresh(store)
    rows = store.rows(_DAILY, dataset=dataset)
    return [_day(row) for row in rows if (first or date.min) <= row["day"] <= (last or date.max)]


def wilson_interval(hits: int, total: int) -> tuple[float, float]:
    centre = (hits + _Z_95**2 / 2) / (total + _Z_95**2)
    reach = _Z_95 * math.sqrt(hits * (total - hits) / total + _Z_95**2 / 4) / (total + _Z_95**2)
    return (centre - reach if hits else 0.0), (centre + reach if hits < total else 1.0)


def _day(row: dict[str, Any]) -> Day:
    if row["coverage"] == "gap":
        return Day(row["day"], "gap")
    for name, classes in (("claims", CLAIMS), ("stances", STANCES), ("hate_targets", HATE_TARGETS)):
        row[name] = dict.fromkeys(classes, 0) | row[name]
    if row["scored"]:
        interval = wilson_interval(row["contrarian"], row["scored"])
        row["sampling_error_low"], row["sampling_error_high"] = interval
    return Day(**row)
