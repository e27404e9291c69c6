"""The most repeated texts, links and mentions, and how few sources an excess has."""

from dataclasses import dataclass
from typing import Literal

from claimwatch.analytics.accounts.selection import MENTION, NAME, WORDING
from claimwatch.analytics.explain.periods import BOTH, Periods
from claimwatch.store.connection import Store

TOP_ACCOUNTS = 5

MENTIONED = f"arrayDistinct(extractAll(lower(text), '{MENTION}'))"
# What to group by, and what to show for a group.
_KINDS = {
    "texts": (WORDING, "text"),
    "links": ("arrayJoin(arrayDistinct(links))", "item"),
    "mentions": (f"arrayJoin({MENTIONED})", "item"),
    "authors": (f"if({NAME} = '', NULL, account)", NAME),
}
_REPEATED = f"""
SELECT
    argMin(shown, counted_at) AS value, count() AS posts, uniqExact(account) AS accounts,
    countIf(against) AS contrarian
FROM (
    SELECT {{item}} AS item, {{shown}} AS shown, account, against, counted_at
    FROM ({BOTH}) WHERE now
)
WHERE item IS NOT NULL
GROUP BY item HAVING posts > 1 ORDER BY posts DESC, value LIMIT %(top)s
"""
# An account or a text that is always there is part of the baseline, and not of the excess.
_LARGEST_EXCESS = f"""
SELECT countIf(now) - countIf(NOT now) * %(scale)s AS excess
FROM (SELECT {{item}} AS item, now FROM ({BOTH}) WHERE against OR %(among)s = 'all')
WHERE item IS NOT NULL
GROUP BY item HAVING excess > 0 ORDER BY excess DESC LIMIT %(top)s
"""


@dataclass(frozen=True)
class Repeat:
    value: str
    posts: int
    accounts: int
    contrarian: int


@dataclass(frozen=True)
class Excess:
    """Posts beyond the baseline, and the parts of them, at most 1, that have few sources."""

    posts: int
    from_top_accounts: float | None
    from_one_text: float


def repeated(store: Store, periods: Periods, kind: str, top: int) -> list[Repeat]:
    item, shown = _KINDS[kind]
    sql = _REPEATED.replace("{item}", item).replace("{shown}", shown)
    return [Repeat(**row) for row in store.rows(sql, **periods.values, top=top)]


def excess(store: Store, periods: Periods, among: Literal["all", "contrarian"]) -> Excess | None:
    """None where there is no excess, or no baseline to have one over."""
    if periods.expected_posts is None or not periods.before.posts:
        return None
    scale = periods.expected_posts / periods.before.posts
    now, before = (
        totals.posts if among == "all" else totals.contrarian
        for totals in (periods.now, periods.before)
    )
    if (extra := now - before * scale) < 1:
        return None

    def part(kind: str, top: int) -> float | None:
        sql = _LARGEST_EXCESS.replace("{item}", _KINDS[kind][0])
        rows = store.rows(sql, **periods.values, scale=scale, among=among, top=top)
        return min(1.0, sum(row["excess"] for row in rows) / extra) if rows else None

    return Excess(round(extra), part("authors", TOP_ACCOUNTS), part("texts", 1) or 0.0)
