"""Look up and write posts."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import UTC, date
from typing import Any

from claimwatch.records import Post
from claimwatch.store.connection import Store
from claimwatch.store.rollups import changing

Identity = tuple[str, str]  # platform and key

_POST_COLUMNS = [field.name for field in fields(Post)]
# A ClickHouse server refuses a statement of over 256 KiB.
_BYTES_A_LIST = 100_000

_STORED = """
SELECT platform, key, max(revision) AS revision, argMax(day, version) AS day FROM posts
WHERE dataset = %(dataset)s AND platform = %(platform)s AND key IN %(keys)s
GROUP BY platform, key
"""


@dataclass(frozen=True)
class StoredPost:
    revision: int
    day: date


def find(
    store: Store, dataset: str, identities: Collection[Identity]
) -> dict[Identity, StoredPost]:
    """The version held of each of these posts, where there is one."""
    found = {}
    for platform in {platform for platform, _ in identities}:
        for keys in short_lists([key for on, key in identities if on == platform]):
            for row in store.rows(_STORED, dataset=dataset, platform=platform, keys=keys):
                found[platform, row["key"]] = StoredPost(row["revision"], row["day"])
    return found


def write(
    store: Store,
    dataset: str,
    labelled: Sequence[tuple[Post, Mapping[str, Any]]],
    replaced: Collection[StoredPost] = (),
) -> None:
    """Store each post with its label columns. `replaced` are the versions that these supersede."""
    rows = [
        {"dataset": dataset, **{name: getattr(post, name) for name in _POST_COLUMNS}, **labels}
        for post, labels in labelled
    ]
    days = {post.counted_at.astimezone(UTC).date() for post, _ in labelled}
    with changing(store, {(dataset, day) for day in days | {old.day for old in replaced}}):
        store.insert("posts", rows)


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
