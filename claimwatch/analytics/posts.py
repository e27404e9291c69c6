"""Stored posts with their labels, a page at a time."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from itertools import accumulate
from typing import Any, Literal

from claimwatch.analytics.selection import Selection
from claimwatch.analytics.totals import posts_by_day
from claimwatch.store import rollups
from claimwatch.store.connection import Store
from claimwatch.store.posts import short_lists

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
_CHOSEN = """
SELECT day, platform, key FROM current_posts WHERE {where}
ORDER BY {order}, platform, key LIMIT %(limit)s OFFSET %(offset)s
"""
_WHOLE = f"""
SELECT {", ".join(COLUMNS)}, day FROM current_posts
WHERE dataset = %(dataset)s AND day IN %(days)s AND key IN %(keys)s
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
    return sum(posts_by_day(store, selection).values())


def page(
    store: Store, selection: Selection, order: Order = "newest", limit: int = 50, offset: int = 0
) -> Page:
    """`likeliest` puts the highest `p_contrarian` first."""
    sizes = posts_by_day(store, selection)
    if not (days := _days_of(sizes, order, offset + limit)):
        return Page(0, [])
    # Whole posts are read only once they are chosen.
    values = selection.values | {"first": min(days), "last": max(days)}
    sql = _CHOSEN.format(where=selection.where, order=_ORDERS[order])
    places = [tuple(row.values()) for row in store.rows(sql, **values, limit=limit, offset=offset)]
    found = {
        (row["day"], row["platform"], row["key"]): post_of(row)
        for keys in short_lists([key for *_, key in places])
        for row in store.rows(_WHOLE, **values, days=sorted({p[0] for p in places}), keys=keys)
    }
    return Page(sum(sizes.values()), [found[place] for place in places if place in found])


def pages(store: Store, selection: Selection) -> Iterator[list[dict[str, Any]]]:
    """Every post, oldest first, in flat memory."""
    sql = _NEXT.format(where=selection.where)
    for days in rollups.portions(posts_by_day(store, selection)):
        values = selection.values | {"first": days[0], "last": days[-1]}
        after = (-1, "", "")
        while rows := store.rows(sql, **values, after=after, limit=_POSTS_A_PAGE):
            after = (rows[-1]["at"], rows[-1]["platform"], rows[-1]["key"])
            yield list(map(post_of, rows))
            if len(rows) < _POSTS_A_PAGE:
                break


def _days_of(sizes: dict[date, int], order: Order, posts: int) -> list[date]:
    """Those that can hold the first so many posts in this order."""
    days = sorted(sizes, reverse=order == "newest")
    if order not in ("newest", "oldest"):
        return days
    return days[: bisect_left(list(accumulate(sizes[day] for day in days)), posts) + 1]


def post_of(row: dict[str, Any]) -> dict[str, Any]:
    return {name: None if row[name] == "" and name != "text" else row[name] for name in COLUMNS}
