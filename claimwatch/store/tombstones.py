"""Hide removed posts, so that no query has to hold each post against the list of removals."""

from collections.abc import Collection
from datetime import date

from claimwatch.store.connection import Store

# The highest version there is, so that no edit and no new label can bring the post back.
_BURY = f"""
INSERT INTO posts (dataset, day, platform, key, gone, version)
SELECT dataset, day, platform, key, 'removed', {2**64 - 1} FROM removed_posts
WHERE dataset = %(dataset)s AND day IN %(days)s AND gone = 'no'
"""
_DAYS_A_STATEMENT = 10_000


def bury_removed(store: Store, days: Collection[tuple[str, date]]) -> None:
    """In these datasets' days. The caller sees to it that they are recounted afterwards."""
    if not days or not store.rows("SELECT 1 FROM pending_removals LIMIT 1"):
        return
    for dataset in {dataset for dataset, _ in days}:
        its = [day for name, day in days if name == dataset]
        for first in range(0, len(its), _DAYS_A_STATEMENT):
            store.command(_BURY, dataset=dataset, days=its[first : first + _DAYS_A_STATEMENT])
