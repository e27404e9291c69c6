"""Label stored posts again with another model.

A post's own row says which model labelled it, and is replaced in one write. So there is no other
record of progress to lose: a run that is killed leaves whole posts done. The next does the rest.
"""

import time
from collections.abc import Iterator
from datetime import date
from typing import Any

from claimwatch.classifiers.classifier import Classifier
from claimwatch.progress import OnStep
from claimwatch.records import Post
from claimwatch.store import posts, removals, rollups
from claimwatch.store.connection import Store
from claimwatch.stream_processors.batch import label
from claimwatch.stream_processors.embedded import BATCH_EVENTS

_FIRST_BATCH = 32
_QUICK_SECONDS = 3  # batches grow until they take this long, so a slow model too saves often

_OTHERS = "dataset = %(dataset)s AND day BETWEEN %(first)s AND %(last)s AND model != %(model)s"
_WAITING = f"""
SELECT day, sum(posts) AS waiting FROM label_counts FINAL WHERE {_OTHERS} AND posts > 0
GROUP BY day ORDER BY day DESC
"""
# The new row is only just later than the one that it replaces. So it wins even if the clock has
# been put back, and loses to whatever else has happened to the post since it was read.
_NEXT = f"""
SELECT {", ".join(posts.POST_COLUMNS)}, day, addMilliseconds(stored_at, 1) AS just_after
FROM current_posts WHERE {_OTHERS} AND (day, platform, key) > %(after)s
ORDER BY day, platform, key LIMIT %(limit)s
"""


def waiting(store: Store, dataset: str, days: tuple[date, date], model: str) -> dict[date, int]:
    """The posts that other models labelled, by day, the latest first."""
    rollups.refresh(store, terms=False)
    rows = store.rows(_WAITING, dataset=dataset, first=days[0], last=days[1], model=model)
    return {row["day"]: row["waiting"] for row in rows}


def rescore(
    store: Store,
    dataset: str,
    days: tuple[date, date],
    classifier: Classifier,
    on_progress: OnStep,
) -> int:
    """One pass, which returns how many posts it labelled. Alerts need the latest days first."""
    sizes = waiting(store, dataset, days, classifier.version)
    done, total = 0, sum(sizes.values())
    for rows in _batches(store, dataset, sizes, classifier.version):
        stamps = {_post(row): row["just_after"] for row in rows}
        labelled = label(list(stamps), classifier)
        # Last, since a slow model leaves time for a post to be deleted and erased.
        removed = removals.removed_among(store, stamps)
        kept = [
            (post, {**labels, "stored_at": stamps[post]})
            for post, labels in labelled
            if post not in removed
        ]
        posts.write(store, dataset, kept)
        done += len(kept)
        on_progress(done, max(done, total))
    return done


def _batches(
    store: Store, dataset: str, sizes: dict[date, int], model: str
) -> Iterator[list[dict[str, Any]]]:
    limit = _FIRST_BATCH
    for days in rollups.portions(sizes):
        values = {"dataset": dataset, "last": days[0], "model": model}
        after = (days[-1], "", "")
        while rows := store.rows(_NEXT, **values, first=after[0], after=after, limit=limit):
            after = (rows[-1]["day"], rows[-1]["platform"], rows[-1]["key"])
            began = time.monotonic()
            yield rows
            if time.monotonic() - began < _QUICK_SECONDS:
                limit = min(2 * limit, BATCH_EVENTS)


def _post(row: dict[str, Any]) -> Post:
    row = row | {name: tuple(row[name]) for name in ("links", "hashtags")}
    return Post(**{name: row[name] for name in posts.POST_COLUMNS})
