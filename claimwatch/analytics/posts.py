"""Stored posts with their labels, a page at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Literal

from claimwatch.analytics.selection import Selection
from claimwatch.analytics.totals import label_counts
from claimwatch.store import rollups
from claimwatch.store.connection import Store

COLUMNS: dict[str, type] = {
    "id": str,
    "created_at": datetime,
    "author": str,
    "text": str,
    "language": str,
    "p_contrarian": float,
    "contrarian": bool,
    "claim": str,
    "stance": str,
    "hate": bool,
    "hate_target": str,
    "not_scored": str,
    "model": str,
    "platform": str,
    "url": str,
    "author_id": str,
    "observed_at": datetime,
    "is_repost": bool,
    "repost_of": str,
    "reply_to": str,
    "links": list,
    "hashtags": list,
    "likes": int,
    "reposts": int,
    "replies": int,
    "key": str,  # with the dataset and platform, the post's identity
}
Order = Literal["newest", "oldest", "likeliest", "most_shared"]

_POSTS_A_PAGE = 20_000
_ORDERS: dict[Order, str] = {
    "newest": "counted_at DESC",
    "oldest": "counted_at",
    "likeliest": "p_contrarian DESC NULLS LAST, counted_at DESC",
    "most_shared": "ifNull(reposts, 0) + ifNull(likes, 0) DESC, counted_at DESC",
}
_PAGE = f"""
SELECT {", ".join(COLUMNS)} FROM current_posts WHERE {{where}}
ORDER BY {{order}}, platform, key LIMIT %(limit)s OFFSET %(offset)s
"""
_NEXT = f"""
SELECT {", ".join(COLUMNS)}, toUnixTimestamp64Milli(counted_at) AS at FROM current_posts
WHERE {{where}} AND (at, platform, key) > %(after)s
ORDER BY at, platform, key LIMIT %(limit)s
"""


@dataclass(frozen=True)
class Page:
    count: int  # of the whole selection
    posts: list[dict[str, Any]]  # each with COLUMNS. An unknown value is None.


def count(store: Store, selection: Selection) -> int:
    return sum(_by_day(store, selection).values())


def page(
    store: Store, selection: Selection, order: Order = "newest", limit: int = 50, offset: int = 0
) -> Page:
    """`likeliest` puts the highest `p_contrarian` first."""
    sql = _PAGE.format(where=selection.where, order=_ORDERS[order])
    rows = store.rows(sql, **selection.values, limit=limit, offset=offset)
    return Page(count(store, selection), list(map(_post, rows)))


def pages(store: Store, selection: Selection) -> Iterator[list[dict[str, Any]]]:
    """Every post, oldest first, in flat memory."""
    sql = _NEXT.format(where=selection.where)
    for days in rollups.portions(_by_day(store, selection)):
        values = selection.values | {"first": days[0], "last": days[-1]}
        after = (-1, "", "")
        while rows := store.rows(sql, **values, after=after, limit=_POSTS_A_PAGE):
            after = (rows[-1]["at"], rows[-1]["platform"], rows[-1]["key"])
            yield list(map(_post, rows))
            if len(rows) < _POSTS_A_PAGE:
                break


def _by_day(store: Store, selection: Selection) -> dict[date, int]:
    rollups.refresh(store)
    sql = f"SELECT day, sum(n) AS total FROM ({label_counts(selection)}) GROUP BY day ORDER BY day"
    return {row["day"]: row["total"] for row in store.rows(sql, **selection.values)}


def _post(row: dict[str, Any]) -> dict[str, Any]:
    return {name: None if row[name] == "" else row[name] for name in COLUMNS} | {
        "text": row["text"]
    }
