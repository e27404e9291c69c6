"""The stretch to explain beside its baseline days, as posts and as counts."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any

from claimwatch.analytics.selection import Selection
from claimwatch.analytics.sql import seconds
from claimwatch.analytics.totals import coverage_of
from claimwatch.classifiers.taxonomy import NO_CLAIM
from claimwatch.store.connection import Store
from claimwatch.store.rollups import ACCOUNT

# `now` is true in the stretch and false in the baseline.
_POSTS = f"""
SELECT
    *, day BETWEEN %(first)s AND %(last)s AS now, ifNull(contrarian, false) AS against,
    {ACCOUNT} AS account
FROM current_posts WHERE dataset = %(dataset)s
"""
_IN_STRETCH = (
    "now AND (%(whole_days)s OR toUnixTimestamp(counted_at) BETWEEN %(start)s AND %(end)s - 1)"
)
NOW = f"{_POSTS} AND {_IN_STRETCH}"
BOTH = f"{_POSTS} AND (({_IN_STRETCH}) OR day IN %(baseline)s)"

_HOURS = f"""
SELECT
    toUnixTimestamp(hour) BETWEEN %(start)s AND %(end)s - 1 AS now, toHour(hour) AS of_day,
    groupUniqArray(day) AS days, sum(posts) AS n, sumIf(posts, not_scored = '') AS scored,
    sumMapIf(map(claim, posts), claim NOT IN ('', '{NO_CLAIM}')) AS claims
FROM label_counts FINAL
WHERE dataset = %(dataset)s AND posts > 0 AND (now OR day IN %(baseline)s)
GROUP BY now, of_day
"""
_NEVER = date(1970, 1, 1)  # SQL has no empty list of days


@dataclass
class Totals:
    posts: int = 0
    scored: int = 0
    contrarian: int = 0
    claims: Counter[str] = field(default_factory=Counter)

    @property
    def contrarian_share(self) -> float | None:
        return self.contrarian / self.scored if self.scored else None


@dataclass(frozen=True)
class Periods:
    now: Totals
    before: Totals
    expected_posts: float | None  # at the baseline's rate for the same hours of the day
    days: int  # of the stretch that have posts or are known to have none
    values: dict[str, Any]  # for NOW and BOTH

    @property
    def scale(self) -> float | None:
        """What a count in the baseline is multiplied by, to be the count expected now."""
        return (self.expected_posts or 0) / self.before.posts if self.before.posts else None


def periods(
    store: Store, days: Selection, start: datetime, end: datetime, baseline: list[date]
) -> Periods:
    now, before = Totals(), Totals()
    usual: Counter[int] = Counter()
    hours = (
        day + hour * timedelta(hours=1)
        for day, kind in coverage_of(store, days, "day").items()
        for hour in range(24 * (kind == "whole"))
    )
    covered = {(at.date(), at.hour) for at in hours if start <= at < end}
    values = days.values | {
        "baseline": baseline or [_NEVER],
        "start": seconds(start),
        "end": seconds(end),
        "whole_days": not (start.hour or end.hour),
    }
    for row in store.rows(_HOURS, **values):
        if row["now"]:  # of a partial day, only the hours with posts are covered
            covered |= {(day, row["of_day"]) for day in row["days"]}
        else:
            usual[row["of_day"]] = row["n"]
        totals = now if row["now"] else before
        totals.posts += row["n"]
        totals.scored += row["scored"]
        totals.contrarian += sum(row["claims"].values())
        totals.claims.update(row["claims"])
    expected = sum(usual[hour] for _, hour in covered) / len(baseline) if baseline else None
    return Periods(now, before, expected, len({day for day, _ in covered}), values)
