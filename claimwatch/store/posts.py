"""Look up and write posts.

The table is in order of days, so a post could stand under two: an edit can move it, and two workers
can see it at once on either side of midnight. A tombstone replaces every copy but one. It has
the revision of the copy that it hides, so one that lands late cannot hide a later edit on that day.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import UTC, date, datetime, time
from typing import Any

from claimwatch.records import Post
from claimwatch.store.connection import Store
from claimwatch.store.rollups import changing

Identity = tuple[str, str]  # platform and key

POST_COLUMNS = [field.name for field in fields(Post)]
# A ClickHouse server refuses a statement of over 256 KiB.
_BYTES_A_LIST = 100_000

_COPIES = """
SELECT key, arraySort(copy -> (-copy.1, copy.2), groupArray((edits, day))) AS copies
FROM (
    SELECT key, day, max(revision) AS edits FROM posts
    WHERE dataset = %(dataset)s AND platform = %(platform)s AND key IN %(keys)s
    GROUP BY key, day HAVING argMax(gone, (version, gone)) = 'no'
)
GROUP BY key HAVING count() >= %(fewest)s
"""


@dataclass(frozen=True)
class StoredPost:
    platform: str
    key: str
    revision: int
    day: date


def find(
    store: Store, dataset: str, identities: Collection[Identity]
) -> dict[Identity, StoredPost]:
    """The version held of each of these posts, where there is one."""
    return _settled(store, dataset, identities, fewest=1)


def write(
    store: Store,
    dataset: str,
    labelled: Sequence[tuple[Post, Mapping[str, Any]]],
    replaced: Collection[StoredPost] = (),
) -> None:
    """Store each post with its label columns. `replaced` are the versions that these supersede."""
    rows = [_row(dataset, post) | dict(labels) for post, labels in labelled]
    written = {(post.platform, post.key): post for post, _ in labelled}
    days = {_day(post) for post, _ in labelled}
    for old in replaced:
        if _day(written[old.platform, old.key]) != old.day:
            rows.append(_tombstone(dataset, old))
            days.add(old.day)
    with changing(store, [(dataset, day) for day in days]):
        store.insert("posts", rows)
    # Of two writers at once, the later to get here sees both copies.
    _settled(store, dataset, written, fewest=2)


def _settled(
    store: Store, dataset: str, identities: Collection[Identity], fewest: int
) -> dict[Identity, StoredPost]:
    """The latest edit is kept, under its earliest day. So every writer picks the same copy."""
    found, tombstones = {}, []
    for platform in {platform for platform, _ in identities}:
        for keys in short_lists([key for on, key in identities if on == platform]):
            values = {"dataset": dataset, "platform": platform, "keys": keys, "fewest": fewest}
            for row in store.rows(_COPIES, **values):
                kept, *others = (StoredPost(platform, row["key"], *copy) for copy in row["copies"])
                found[platform, kept.key] = kept
                tombstones += [_tombstone(dataset, other) for other in others]
    with changing(store, {(dataset, row["created_at"].date()) for row in tombstones}):
        store.insert("posts", tombstones)
    return found


def _row(dataset: str, post: Post) -> dict[str, Any]:
    return {"dataset": dataset, "gone": "no"} | {name: getattr(post, name) for name in POST_COLUMNS}


def _tombstone(dataset: str, old: StoredPost) -> dict[str, Any]:
    at = datetime.combine(old.day, time(), UTC)
    blank = Post(platform=old.platform, key=old.key, id="", created_at=at, text="")
    return _row(dataset, blank) | {"gone": "moved", "revision": old.revision}


def _day(post: Post) -> date:
    return post.counted_at.astimezone(UTC).date()


def short_lists(values: Collection[str]) -> Iterator[list[str]]:
    """Cut `values` into lists that each fit in one statement, even with every byte escaped."""
    part: list[str] = []
    size = 0
    for value in values:
        if size > _BYTES_A_LIST:
            yield part
            part, size = [], 0
        part.append(value)
        size += len(value.encode()) + 4
    if part:
        yield part
