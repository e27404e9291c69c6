"""Stored posts with their labels, a page at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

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
}
_POSTS_A_PAGE = 20_000

_DAYS = """
SELECT day, sum(label_counts.posts) AS posts FROM label_counts FINAL
WHERE dataset = %(dataset)s AND label_counts.posts > 0 GROUP BY day ORDER BY day
"""
_PAGE = f"""
SELECT {", ".join(COLUMNS)}, toUnixTimestamp64Milli(counted_at) AS at, key FROM current_posts
WHERE dataset = %(dataset)s AND day BETWEEN %(first)s AND %(last)s
    AND (at, platform, key) > %(after)s
ORDER BY at, platform, key LIMIT %(limit)s
"""


@dataclass(frozen=True)
class Selection:
    store: Store
    dataset: str
    days: dict[date, int]  # in order, with their numbers of posts

    def __len__(self) -> int:
        return sum(self.days.values())

    def pages(self) -> Iterator[list[dict[str, Any]]]:
        """Oldest first. An unknown value is None."""
        for days in rollups.portions(self.days):
            values = {"dataset": self.dataset, "first": days[0], "last": days[-1]}
            after = (0, "", "")
            while rows := self.store.rows(_PAGE, **values, after=after, limit=_POSTS_A_PAGE):
                after = (rows[-1]["at"], rows[-1]["platform"], rows[-1]["key"])
                yield [_post(row) for row in rows]


def _post(row: dict[str, Any]) -> dict[str, Any]:
    return {name: None if row[name] == "" else row[name] for name in COLUMNS} | {
        "text": row["text"]
    }


def select(store: Store, dataset: str, first: date | None, last: date | None) -> Selection:
    rollups.refresh(store)
    days = {
        row["day"]: row["posts"]
        for row in store.rows(_DAYS, dataset=dataset)
        if (first or date.min) <= row["day"] <= (last or date.max)
    }
    return Selection(store, dataset, days)
