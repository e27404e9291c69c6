"""Erase removed posts, and the words that only they used, from the store's files.

DELETE FROM would only mask rows, so this uses mutations. Each names its rows in literals, because
in the embedded engine a mutation cannot read a table.
"""

import time

from claimwatch.errors import StoreError
from claimwatch.records import Removal
from claimwatch.store import removals, rollups
from claimwatch.store.connection import Store

_HOURS_BETWEEN_PURGES = 6  # a purge rewrites every part that holds a removed post
_NOTICE_SECONDS = 2 * 86_400
_PATIENCE_SECONDS = 3600
_NUMBERS_A_MUTATION = 8000  # a server refuses a statement of over 256 KiB
_MUTATIONS_AT_ONCE = 50  # the engine applies those that are waiting in one pass

_TOO_SOON = f"""
SELECT 1 FROM purges
WHERE started_at BETWEEN now() - INTERVAL {_HOURS_BETWEEN_PURGES} HOUR AND now()
"""
_RECORDED = "(platform, key) IN (SELECT platform, target FROM removals WHERE kind != 'author')"
# Posts that were written while their removal was, and so are only hidden.
_UNRECORDED = f"SELECT DISTINCT platform, key FROM removed_posts WHERE NOT {_RECORDED}"
_BESIDE_POSTS = ("reviews", "audit_frames")  # these hold keys, and a key can name an account
_POST = "cityHash64(platform, key)"
_REMOVED_POSTS = f"""
SELECT DISTINCT {_POST} AS post FROM posts WHERE {_RECORDED} AND {{rows}}
LIMIT {_NUMBERS_A_MUTATION * _MUTATIONS_AT_ONCE}
"""

# A recount writes every term of its day, so all of that day's earlier rows are out of date.
_DAY = "cityHash64(dataset, day)"
_RECOUNT = "toUnixTimestamp64Micro(recounted_at)"
_DAYS_WITH_DEAD_TERMS = f"""
SELECT {_DAY} AS number, max({_RECOUNT}) AS latest FROM term_counts
GROUP BY number HAVING min(posts) = 0
"""
_LATEST = f"transform({_DAY}, %(days)s::Array(UInt64), %(recounts)s::Array(Int64), toInt64(0))"
# In this order, since deleting a term's zero first would bring its older count back.
_DEAD_TERMS = (f"posts > 0 AND {_RECOUNT} < {_LATEST}", f"posts = 0 AND {_RECOUNT} <= {_LATEST}")

_MUTATING = """
SELECT latest_fail_reason FROM system.mutations
WHERE database = currentDatabase() AND NOT is_done
    AND table IN ('posts', 'term_counts', 'notices', 'reviews', 'audit_frames')
"""
_OLD_PARTS = """
SELECT name FROM system.parts
WHERE database = currentDatabase() AND table = %(table)s AND _state IN ('Outdated', 'Deleting')
"""


def purge_if_due(store: Store) -> bool:
    """Purge if something was removed and the last purge is hours old. Else one or two queries."""
    if store.rows(_TOO_SOON) or not store.rows("SELECT 1 FROM pending_removals LIMIT 1"):
        return False
    purge(store)
    return True


def purge(store: Store) -> None:
    """Block until the files are gone. Reads and writes go on meanwhile."""
    started_at = store.rows("SELECT toUnixTimestamp(now()) AS now")[0]["now"]
    _await_mutations(store)  # of a purge that was cut short
    late = [
        Removal(platform=row["platform"], kind="post", target=row["key"])
        for row in store.rows(_UNRECORDED)
    ]
    removals.write(store, late, lasting=True)
    _erase_posts(store)
    _erase_terms(store)
    _delete(store, "notices", "removed_at < %(oldest)s", oldest=started_at - _NOTICE_SECONDS)
    _await_mutations(store)
    for table in ("posts", "term_counts", *_BESIDE_POSTS):
        _remove_old_parts(store, table)
    store.command("INSERT INTO purges SELECT toDateTime(%(at)s)", at=started_at)


def _erase_posts(store: Store) -> None:
    days = store.rows(f"SELECT DISTINCT dataset, day FROM posts WHERE {_RECORDED}")
    with rollups.changing(store, [(row["dataset"], row["day"]) for row in days]):
        # Tombstones go last, or their posts would show again meanwhile.
        for rows in ("gone = 'no'", "gone != 'no'"):
            while posts := [row["post"] for row in store.rows(_REMOVED_POSTS.format(rows=rows))]:
                for first in range(0, len(posts), _NUMBERS_A_MUTATION):
                    some = posts[first : first + _NUMBERS_A_MUTATION]
                    # The posts last, since they are how a purge that was cut short finds the rest.
                    for table in _BESIDE_POSTS:
                        _delete(store, table, f"{_POST} IN %(posts)s", posts=some)
                    _delete(store, "posts", f"{rows} AND {_POST} IN %(posts)s", posts=some)
                _await_mutations(store)


def _erase_terms(store: Store) -> None:
    rollups.refresh(store)
    rows = store.rows(_DAYS_WITH_DEAD_TERMS)
    for first in range(0, len(rows), _NUMBERS_A_MUTATION // 2):
        some = rows[first : first + _NUMBERS_A_MUTATION // 2]
        days, recounts = [row["number"] for row in some], [row["latest"] for row in some]
        for condition in _DEAD_TERMS:
            _delete(store, "term_counts", condition, days=days, recounts=recounts)
            _await_mutations(store)


def _delete(store: Store, table: str, condition: str, **values: object) -> None:
    """Only starts the work: a statement that waited would hold up the process's other threads."""
    statement = f"ALTER TABLE {table} DELETE WHERE {condition} SETTINGS mutations_sync = 0"
    store.command(statement, **values)


def _await_mutations(store: Store) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while running := store.rows(_MUTATING):
        if failure := max(row["latest_fail_reason"] for row in running):
            raise StoreError(f"Removed posts are hidden, but not yet erased: {failure}")
        _pause(deadline)


def _remove_old_parts(store: Store, table: str) -> None:
    """The engine keeps a replaced part while a query reads it, and sweeps only now and then."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    store.command(f"SYSTEM WAIT LOADING PARTS {table}")  # those left by an earlier process
    old = {row["name"] for row in store.rows(_OLD_PARTS, table=table)}
    while old:
        store.command(f"SYSTEM START CLEANUP {table}")
        _pause(deadline)
        old &= {row["name"] for row in store.rows(_OLD_PARTS, table=table)}


def _pause(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise StoreError("Removed posts are hidden, but erasing them from the files timed out.")
    time.sleep(0.1)
