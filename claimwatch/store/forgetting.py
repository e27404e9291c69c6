"""Choose posts to remove on a user's word: by post, by author or by age."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from claimwatch.records import Coverage, Removal
from claimwatch.store import coverage
from claimwatch.store.connection import Store
from claimwatch.store.posts import short_lists
from claimwatch.store.removals import Held
from claimwatch.store.rollups import changing
from claimwatch.store.tombstones import bury_removed

_POSTS_NAMED = """
WITH %(names)s AS names
SELECT DISTINCT platform, key, id, url FROM posts
WHERE key IN names OR id IN names OR url IN names
UNION ALL
SELECT platform, key, id, '' FROM edits WHERE id IN names AND key IN (SELECT key FROM posts)
"""
_ACCOUNTS_NAMED = """
WITH %(names)s AS names
SELECT DISTINCT platform, lowerUTF8(author) AS handle, lowerUTF8(author_id) AS account FROM posts
WHERE handle IN names OR account IN names
"""
_HELD = "FROM posts FINAL WHERE gone != 'moved'"
_OLD = f"SELECT platform, key {_HELD} AND dataset = %(dataset)s AND day < %(before)s"
# A removal holds for every dataset, so copies of these posts in other datasets go with them.
_WITH_COPIES = f"{_HELD} AND (platform, key) IN ({_OLD})"
_OLD_GROUPS = f"""
SELECT dataset, platform, count() AS posts, min(day) AS first, max(day) AS last {_WITH_COPIES}
GROUP BY dataset, platform ORDER BY dataset, platform
"""


@dataclass(frozen=True)
class Group:
    """The chosen posts of one dataset and platform."""

    dataset: str
    platform: str
    posts: int
    first: date
    last: date


@dataclass(frozen=True)
class Found:
    removals: set[Removal]
    unmatched: set[str]


def posts_named(store: Store, names: Collection[str], platform: str | None) -> Found:
    """By id, key or address. An id may be a row number, so each removal names a key."""
    removals, matched = set(), set()
    for some in short_lists(names):
        for row in store.rows(_POSTS_NAMED, names=some):
            if platform in (None, on := row["platform"]):
                # A Mastodon boost names its original by id.
                targets = (row["key"], row["id"]) if on == "mastodon" else (row["key"],)
                removals |= {Removal(platform=on, kind="post", target=t) for t in targets}
                matched |= {row["key"], row["id"], row["url"]}
    return Found(removals, set(names) - matched)


def accounts_named(store: Store, names: Collection[str], platform: str | None) -> Found:
    """By handle or id. Both are removed, which also takes the posts made under other handles."""
    names = {name.lower() for name in names}
    removals = {
        Removal(platform=row["platform"], kind="author", target=target)
        for some in short_lists(names)
        for row in store.rows(_ACCOUNTS_NAMED, names=some)
        for target in (row["handle"], row["account"])
        if target and platform in (None, row["platform"])
    }
    return Found(removals, names - {removal.target for removal in removals})


def groups(held: Collection[Held]) -> list[Group]:
    days: dict[tuple[str, str], dict[str, date]] = {}
    for post in held:
        days.setdefault((post.dataset, post.platform), {})[post.key] = post.day
    return [
        Group(*group, len(posts), min(posts.values()), max(posts.values()))
        for group, posts in sorted(days.items())
    ]


def older_than(store: Store, dataset: str, before: date) -> list[Group]:
    return [Group(**row) for row in store.rows(_OLD_GROUPS, dataset=dataset, before=before)]


def remove_older(store: Store, dataset: str, before: date) -> None:
    """Each post is recorded, not the date, so that other old posts can still be loaded."""
    # First, or the days that a feed covered would be left looking like days with no posts.
    for group in older_than(store, dataset, before):
        after = before if group.dataset == dataset else group.last + timedelta(days=1)
        start, end = (datetime.combine(day, time.min, UTC) for day in (group.first, after))
        stretch = Coverage(source="forgotten", start=start, end=end, complete=False)
        coverage.write(store, group.dataset, [stretch])
    rows = store.rows(
        f"SELECT DISTINCT dataset, day {_WITH_COPIES}", dataset=dataset, before=before
    )
    with changing(store, days := [(row["dataset"], row["day"]) for row in rows]):
        store.command(
            f"INSERT INTO removals SELECT platform, 'aged', key, now() FROM ({_OLD})",
            dataset=dataset,
            before=before,
        )
        bury_removed(store, days)
