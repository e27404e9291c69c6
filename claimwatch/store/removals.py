"""Deleted posts and taken-down accounts."""

from collections.abc import Collection
from dataclasses import asdict

from claimwatch.records import Post, Removal
from claimwatch.store.connection import Store
from claimwatch.store.posts import short_lists
from claimwatch.store.rollups import DatasetDay, changing

_DAYS_WITH = """
WITH %(targets)s AS targets
SELECT DISTINCT dataset, day FROM posts
WHERE key IN targets OR id IN targets OR author_id IN targets OR author IN targets
"""


def write(store: Store, removals: Collection[Removal]) -> None:
    days: set[DatasetDay] = set()
    for targets in short_lists({removal.target for removal in removals}):
        days |= {(row["dataset"], row["day"]) for row in store.rows(_DAYS_WITH, targets=targets)}
    with changing(store, days):
        store.insert("removals", [asdict(removal) for removal in removals if removal.target])


def removed_among(store: Store, posts: Collection[Post]) -> set[Post]:
    if not posts or not store.rows("SELECT 1 FROM removals LIMIT 1"):
        return set()
    possible = {post: _removals_of(post) for post in posts}
    known = {
        Removal(**row)
        for targets in short_lists({r.target for rs in possible.values() for r in rs})
        for row in store.rows(
            "SELECT platform, kind, target FROM removals WHERE target IN %(targets)s",
            targets=targets,
        )
    }
    return {post for post, removals in possible.items() if removals & known}


def _removals_of(post: Post) -> set[Removal]:
    return {
        *(Removal(platform=post.platform, kind="post", target=t) for t in (post.key, post.id)),
        *(
            Removal(platform=post.platform, kind="author", target=t)
            for t in (post.author_id, post.author)
        ),
    }
