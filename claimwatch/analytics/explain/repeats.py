"""The most repeated texts, links, mentions and authors, and how few sources an excess has."""

from dataclasses import dataclass
from typing import Literal

from claimwatch.analytics.explain.periods import BOTH, NOW, Periods
from claimwatch.analytics.sql import NAME, WORDING
from claimwatch.store.connection import Store

TOP_ACCOUNTS = 5

Kind = Literal["texts", "links", "mentions", "authors"]
Among = Literal["all", "contrarian"]

_ITEMS: dict[Kind, str] = {
    "texts": WORDING,
    "links": "arrayJoin(arrayDistinct(links))",
    "mentions": "arrayJoin(mentions)",
    "authors": "if(has_author, account, 0)",
}
# The kinds that are grouped by a hash: what to show for one, and how many make up "few sources".
_HASHED: dict[Kind, tuple[str, int]] = {"texts": ("text", 1), "authors": (NAME, TOP_ACCOUNTS)}

# An account or a text that is always there is part of the baseline, and not of the excess.
_RANKED = f"""
SELECT
    groupArraySortedIf(%(top)s)((-posts, item), posts > 1).2 AS items,
    -arraySum(groupArraySortedIf(%(few)s)(-more, more > 0)) AS all,
    -arraySum(groupArraySortedIf(%(few)s)(-more_against, more_against > 0)) AS contrarian
FROM (
    SELECT
        -- For speed, each sum has the stretch in its low half and the baseline in its high.
        {{item}} AS item, sum(if(now, 1, {2**32}) AS one) AS both, sum(one * against) AS dissent,
        toInt64(toUInt32(both)) AS posts, posts - intDiv(both, {2**32}) * %(scale)s AS more,
        toUInt32(dissent) - intDiv(dissent, {2**32}) * %(scale)s AS more_against
    FROM ({BOTH}) GROUP BY item
)
WHERE item != 0
"""
_COMMONEST = f"""
SELECT groupArray(item) AS items, 0 AS all, 0 AS contrarian FROM (
    SELECT {{item}} AS item FROM ({NOW})
    GROUP BY item HAVING count() > 1 ORDER BY count() DESC, item LIMIT %(top)s
)
"""
_DETAILS = f"""
SELECT
    {{item}} AS item, min(day) AS first_day, count() AS posts, uniqExact(account) AS accounts,
    countIf(against) AS contrarian
FROM ({NOW}) WHERE item IN %(items)s GROUP BY item
"""
_SHOWN = f"""
SELECT {{item}} AS item, argMin({{shown}}, counted_at) AS value FROM ({NOW})
WHERE day IN %(first_days)s AND item IN %(items)s GROUP BY item
"""


@dataclass(frozen=True)
class Repeat:
    value: str
    posts: int
    accounts: int
    contrarian: int


@dataclass(frozen=True)
class Repeats:
    top: list[Repeat]
    beyond_usual: dict[Among, float]  # posts, of the few that are furthest beyond their baseline


@dataclass(frozen=True)
class Excess:
    """Posts beyond the baseline, and the parts of them, at most 1, that have few sources."""

    posts: int
    from_top_accounts: float | None
    from_one_text: float


def repeated(store: Store, periods: Periods, kind: Kind, top: int) -> Repeats:
    item, (shown, few) = _ITEMS[kind], _HASHED.get(kind, ("", 1))
    sql = (_RANKED if shown else _COMMONEST).format(item=item)
    (ranked,) = store.rows(sql, **periods.values, top=top, few=few, scale=periods.scale or 0)
    found = []
    if items := ranked.pop("items"):
        values = periods.values | {"items": items}
        rows = store.rows(_DETAILS.format(item=item), **values)
        names = {item: item for item in items}
        if shown:  # read on as few days as will do, since text is most of the store
            days = sorted({row["first_day"] for row in rows})
            named = store.rows(_SHOWN.format(item=item, shown=shown), **values, first_days=days)
            names = {row["item"]: row["value"] for row in named}
        found = [
            Repeat(names[row["item"]], row["posts"], row["accounts"], row["contrarian"])
            for row in rows
            if row["item"] in names
        ]
    found.sort(key=lambda repeat: (-repeat.posts, repeat.value))
    return Repeats(found, {"all": ranked["all"], "contrarian": ranked["contrarian"]})


def excess(periods: Periods, among: Among, authors: Repeats, texts: Repeats) -> Excess | None:
    """None where there is no excess, or no baseline to have one over."""
    if periods.scale is None:
        return None
    now, before = (
        totals.posts if among == "all" else totals.contrarian
        for totals in (periods.now, periods.before)
    )
    if (extra := now - before * periods.scale) < 1:
        return None
    by_accounts, by_text = (min(1.0, each.beyond_usual[among] / extra) for each in (authors, texts))
    return Excess(round(extra), by_accounts or None, by_text or 0.0)
