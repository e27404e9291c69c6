"""Keep the rollups equal to the posts, by recounting each day that a write touched.

A write notes its days before it starts and again when it ends. So a crash between the two leaves
them marked, and a recount that overlaps a write is never taken for the last word. A recount
notes its days too, since one that dies may have left older rows among those of a newer one.

Labels are recounted apart from terms, which cost ten times as much and which few readers need.
"""

import uuid
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import date

from claimwatch.progress import OnStep
from claimwatch.store.connection import Store
from claimwatch.store.tombstones import bury_removed

DatasetDay = tuple[str, date]

_COUNTING, _BEGUN, _WRITTEN, _LABELS_COUNTED, _COUNTED = range(5)
_RECOUNT = "recount "  # begins the name of its notes
_POSTS_A_PORTION = 30_000  # bounds memory; a larger day goes alone and spills to disk
_DAYS_A_PORTION = 1000

ACCOUNT = "account_hash"
TERM_ID = "if(term = '', 0, cityHash64(term))"
# The post `p` as the columns of label_counts.
LABELS = """
    dataset, day, toStartOfHour(counted_at) AS hour, platform, model, is_repost,
    ifNull(not_scored, '') AS not_scored, ifNull(claim, '') AS claim,
    ifNull(stance, '') AS stance, if(p.hate IS NULL, '', ifNull(hate_target, 'none')) AS hate
"""

_PENDING = f"""
SELECT
    dataset, day, write,
    -- A write that never ended is given up after a while, or once the engine has restarted.
    state >= {_WRITTEN} OR noted_at < now() - least(15 * 60, uptime() + 1) AS over
FROM changes FINAL WHERE state < %(counted)s AND (state != {_COUNTING} OR over)
"""

_WRITES = f"""
SELECT day, sum(DISTINCT cityHash64(write)) AS digest FROM changes
WHERE dataset = %(dataset)s AND day IN %(days)s AND NOT startsWith(write, '{_RECOUNT}')
GROUP BY day
"""

# Later than the counts that it replaces, even if the clock has been put back.
_RECOUNTED_AT = """greatest(now64(6), (
    SELECT max(recounted_at) + INTERVAL 1 MICROSECOND FROM {}
    WHERE dataset = %(dataset)s AND day IN %(days)s
))"""

_SIZES = """
SELECT day, count() AS posts FROM posts
WHERE dataset = %(dataset)s AND day BETWEEN %(first)s AND %(last)s GROUP BY day
"""

_RECOUNT_LABELS = f"""
INSERT INTO label_counts
SELECT * EXCEPT n, sum(n), {_RECOUNTED_AT.format("label_counts")}
FROM (
    SELECT {LABELS}, 1 AS n
    FROM current_posts AS p WHERE dataset = %(dataset)s AND day IN %(days)s
    UNION ALL
    SELECT dataset, day, hour, platform, model, is_repost, not_scored, claim, stance, hate, 0
    FROM label_counts FINAL WHERE dataset = %(dataset)s AND day IN %(days)s AND posts > 0
)
GROUP BY ALL
"""

_RECOUNT_TERMS = f"""
INSERT INTO term_counts (dataset, day, among, id, term, posts, reposts, accounts, recounted_at)
SELECT
    dataset, day, side.1, {TERM_ID}, term, length(side.2), side.3, side.2,
    {_RECOUNTED_AT.format("term_counts")}
FROM (
    SELECT
        dataset, day, term, max(against) AS has_both,
        groupArrayIf(account, kind = 1) AS all_reposts,
        groupArrayIf(account, kind = 1 AND against) AS contrarian_reposts,
        all_reposts || groupArrayIf(account, kind = 0) AS everyone,
        contrarian_reposts || groupArrayIf(account, kind = 0 AND against) AS contrarians
    FROM (
        -- 0 is a post, 1 a repost, and 2 a row that these replace.
        SELECT
            dataset, day, arrayJoin(arrayPushFront(terms, '')) AS term,
            toUInt32({ACCOUNT}) AS account, toUInt8(ifNull(contrarian, false)) AS against,
            toUInt8(is_repost) AS kind
        FROM current_posts WHERE dataset = %(dataset)s AND day IN %(days)s
        UNION ALL
        SELECT dataset, day, term, toUInt32(0), toUInt8(among != 'all'), toUInt8(2)
        FROM term_counts FINAL WHERE dataset = %(dataset)s AND day IN %(days)s AND posts > 0
    )
    GROUP BY dataset, day, term
)
ARRAY JOIN arrayResize([
    ('all', everyone, length(all_reposts)), ('contrarian', contrarians, length(contrarian_reposts))
], 1 + has_both) AS side
SETTINGS max_bytes_before_external_group_by = 200000000, max_block_size = 8192,
    min_insert_block_size_rows = 200000
"""


@contextmanager
def changing(store: Store, days: Collection[DatasetDay]) -> Iterator[None]:
    """Wrap any write that can change which posts these days hold, or their labels."""
    begun = _notes(days, _BEGUN)
    store.insert("changes", begun)
    yield
    # Under a new name, since a slow write's first notes may have been given up and counted.
    store.insert("changes", _ended(begun) + _notes(days, _WRITTEN))


def refresh(
    store: Store, on_progress: OnStep | None = None, *, terms: bool = True
) -> set[DatasetDay]:
    """Recount the changed days and return them. Costs one small query when nothing changed."""
    pending: dict[str, dict[date, list[str]]] = defaultdict(dict)
    for change in store.rows(_PENDING, counted=_COUNTED if terms else _LABELS_COUNTED):
        finished_writes = pending[change["dataset"]].setdefault(change["day"], [])
        if change["over"]:
            finished_writes.append(change["write"])
    changed = {(dataset, day) for dataset, days in pending.items() for day in days}
    done = 0
    for dataset, writes in pending.items():
        rows = store.rows(_SIZES, dataset=dataset, first=min(writes), last=max(writes))
        sizes = {row["day"]: row["posts"] for row in rows}
        for days in portions({day: sizes.get(day, 0) for day in sorted(writes)}):
            _recount(store, dataset, {day: writes[day] for day in days}, terms)
            done += len(days)
            if on_progress:
                on_progress(done, len(changed))
    return changed


def _recount(store: Store, dataset: str, writes: Mapping[date, list[str]], terms: bool) -> None:
    values = {"dataset": dataset, "days": list(writes)}
    days = [(dataset, day) for day in writes]
    store.insert("changes", own := _notes(days, _COUNTING, _RECOUNT))
    before = store.rows(_WRITES, **values)
    # A post that was written while its removal was has escaped its tombstone.
    bury_removed(store, days)
    store.command(_RECOUNT_LABELS, **values)
    if terms:
        store.command(_RECOUNT_TERMS, **values)
    state = _COUNTED if terms else _LABELS_COUNTED
    # Another recount may have dealt with a newer write, and ended before these older rows landed.
    overtaken = [
        (dataset, row["day"]) for row in store.rows(_WRITES, **values) if row not in before
    ]
    counted = [
        {"dataset": dataset, "day": day, "write": write, "state": state}
        for day in writes
        for write in writes[day]
    ]
    store.insert("changes", _ended(own) + counted + _notes(overtaken, _WRITTEN))


def _notes(days: Collection[DatasetDay], state: int, prefix: str = "") -> list[dict[str, object]]:
    write = prefix + uuid.uuid4().hex
    return [{"dataset": name, "day": day, "write": write, "state": state} for name, day in days]


def _ended(notes: list[dict[str, object]]) -> list[dict[str, object]]:
    return [note | {"state": _COUNTED} for note in notes]


def portions(sizes: Mapping[date, int], most: int = _POSTS_A_PORTION) -> Iterator[list[date]]:
    """Group days, given with their numbers of posts, into as much as one statement should take."""
    portion: list[date] = []
    posts = 0
    for day, size in sizes.items():
        if portion and (posts + size > most or len(portion) == _DAYS_A_PORTION):
            yield portion
            portion, posts = [], 0
        portion.append(day)
        posts += size
    if portion:
        yield portion
