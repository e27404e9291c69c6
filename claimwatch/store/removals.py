"""Deleted posts and taken-down accounts.

Whatever a removal names, each stored post that it takes is also recorded by its key, for good.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import date
from typing import NamedTuple

from claimwatch.records import Post, Removal
from claimwatch.store.connection import Store
from claimwatch.store.posts import short_lists
from claimwatch.store.rollups import changing
from claimwatch.store.tombstones import bury_removed

# Bluesky announces every deletion and deactivation on the network, and accounts do come back.
_ANNOUNCES_ALL = "bluesky"

_NAMED_BY = {
    "post": (
        "key IN names",
        "id IN names",
        "key IN (SELECT key FROM edits WHERE id IN names)",
        "repost_of IN names",  # a repost holds the text of its original
    ),
    "author": ("lowerUTF8(author_id) IN names", "lowerUTF8(author) IN names"),
}
# One branch a condition, so that each can use its own index.
_HELD = {
    kind: "WITH %(names)s AS names "
    + " UNION ALL ".join(
        "SELECT dataset, day, platform, key FROM posts "
        f"WHERE platform = %(platform)s AND gone != 'moved' AND {named}"
        for named in conditions
    )
    for kind, conditions in _NAMED_BY.items()
}
_KNOWN = """
SELECT platform, kind, target, lasting
FROM (SELECT *, true AS lasting FROM removals UNION ALL SELECT *, false FROM notices)
WHERE platform = %(platform)s AND target IN %(names)s
"""


class Held(NamedTuple):
    """A stored post."""

    dataset: str
    day: date
    platform: str
    key: str


class _Row(NamedTuple):
    platform: str
    kind: str
    target: str


def write(store: Store, removals: Collection[Removal], *, lasting: bool = False) -> None:
    """Hide what these name from every query. `lasting` keeps even Bluesky's beyond two days."""
    rows = _rows(removals)
    passing = {row for row in rows if row.platform == _ANNOUNCES_ALL and not lasting}
    # Before the search, so that a post which another worker writes meanwhile is hidden too.
    _insert(store, "notices", passing)
    _insert(store, "removals", rows - passing)
    held = taken_by(store, removals)
    with changing(store, days := {(post.dataset, post.day) for post in held}):
        keys = {_Row(post.platform, "post", post.key) for post in held}
        _insert(store, "removals", keys - (rows - passing))
        bury_removed(store, days)


def taken_by(store: Store, removals: Collection[Removal]) -> set[Held]:
    """The stored posts that these name, in any version, and the reposts of those posts."""
    rows = _rows(removals)
    named = _held(store, rows)
    return named | _held(store, {_Row(post.platform, "post", post.key) for post in named} - rows)


def removed_among(store: Store, posts: Collection[Post]) -> set[Post]:
    """The posts that must not be stored. Their other versions are removed as well."""
    store.insert(
        "edits",
        [
            {"platform": post.platform, "id": post.id, "key": post.key}
            for post in posts
            if post.revision and post.id != post.key
        ],
    )
    if not posts or not store.rows(
        "SELECT 1 FROM removals LIMIT 1 UNION ALL SELECT 1 FROM notices LIMIT 1"
    ):
        return set()
    possible = {post: _naming(post) for post in posts}
    found = [
        row
        for platform, names in _lists(row for rows in possible.values() for row in rows)
        for row in store.rows(_KNOWN, platform=platform, names=names)
    ]
    known = {_Row(row["platform"], row["kind"], row["target"]) for row in found}
    gone = {(post.platform, post.key) for post, rows in possible.items() if rows & known}
    recorded = {
        (row["platform"], row["target"])
        for row in found
        if row["lasting"] and row["kind"] != "author"
    }
    keys = [Removal(platform=on, kind="post", target=key) for on, key in gone - recorded]
    write(store, keys, lasting=True)
    return {post for post in posts if (post.platform, post.key) in gone}


def _naming(post: Post) -> set[_Row]:
    names = {
        "post": (post.key, post.id, post.repost_of),
        "author": (post.author_id.lower(), post.author.lower()),
        "aged": (post.key,),
    }
    return {_Row(post.platform, kind, name) for kind in names for name in names[kind] if name}


def _rows(removals: Iterable[Removal]) -> set[_Row]:
    return {
        _Row(r.platform, r.kind, r.target.lower() if r.kind == "author" else r.target)
        for r in removals
        if r.target
    }


def _held(store: Store, rows: Collection[_Row]) -> set[Held]:
    return {
        Held(**post)
        for kind, sql in _HELD.items()
        for platform, names in _lists(row for row in rows if row.kind == kind)
        for post in store.rows(sql, platform=platform, names=names)
    }


def _lists(rows: Iterable[_Row]) -> Iterator[tuple[str, list[str]]]:
    targets = defaultdict(set)
    for row in rows:
        targets[row.platform].add(row.target)
    return ((on, names) for on, each in targets.items() for names in short_lists(each))


def _insert(store: Store, table: str, rows: Iterable[_Row]) -> None:
    store.insert(table, [row._asdict() for row in rows])
