"""The stretch to explain beside its baseline days, as posts and as counts."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from claimwatch.analytics.accounts.selection import seconds
from claimwatch.store.connection import Store
from claimwatch.store.rollups import ACCOUNT

# Both periods' posts. `now` is true in the stretch and false in the baseline. A `voice` is one
# account on one day, so that no account can outvote the rest by posting more.
BOTH = f"""
SELECT
    *, day BETWEEN %(first)s AND %(last)s AS now, ifNull(contrarian, false) AS against,
    {ACCOUNT} AS account, cityHash64(account, day) AS voice
FROM current_posts
WHERE dataset = %(dataset)s AND day IN %(days)s
    AND (NOT now OR toUnixTimestamp(counted_at) BETWEEN %(start)s AND %(end)s - 1)
"""

_HOURS = """
SELECT start, posts, scored, contrarian, claims FROM totals
WHERE dataset = %(dataset)s AND step = 'hour'
    AND (toDate(start) BETWEEN %(first)s AND %(last)s OR has(%(baseline)s, toString(toDate(start))))
"""
_WHOLE_DAYS = """
SELECT day FROM days
WHERE dataset = %(dataset)s AND day BETWEEN %(first)s AND %(last)s AND coverage = 'whole'
"""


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
    values: dict[str, Any]  # for BOTH


def periods(
    store: Store, days: dict[str, Any], start: datetime, end: datetime, baseline: list[date]
) -> Periods:
    now, before = Totals(), Totals()
    usual: Counter[int] = Counter()
    covered = {
        (row["day"], hour)
        for row in store.rows(_WHOLE_DAYS, **days)
        for hour in range(24)
        if start <= datetime.combine(row["day"], start.timetz()).replace(hour=hour) < end
    }
    for row in store.rows(_HOURS, **days, baseline=list(map(str, baseline))):
        day, hour = row["start"].date(), row["start"].hour
        if start <= row["start"] < end:
            totals = now
            covered.add((day, hour))  # of a partial day, only the hours with posts
        elif day in baseline:
            totals = before
            usual[hour] += row["posts"]
        else:
            continue
        totals.posts += row["posts"]
        totals.scored += row["scored"]
        totals.contrarian += row["contrarian"]
        totals.claims.update(row["claims"])
    expected = sum(usual[hour] for _, hour in covered) / len(baseline) if baseline else None
    both = sorted({*baseline, *(day for day, _ in covered)})
    values = days | {"days": both, "start": seconds(start), "end": seconds(end)}
    return Periods(now, before, expected, values)
