"""When each source was connected."""

from collections.abc import Collection
from dataclasses import asdict

from claimwatch.records import Coverage, Marker
from claimwatch.store.connection import Store

# Every worker runs this after writing its own markers, so the last to write sees them all.
# Until then the stretch has no length, which still tells a feed's days from an archive's.
_REACHED = """
INSERT INTO coverage (dataset, source, complete, start, end)
SELECT dataset, source, complete, start, if(count() = partitions, min(end), start)
FROM markers FINAL
WHERE dataset = %(dataset)s AND toUnixTimestamp(start) BETWEEN %(first)s AND %(last)s
GROUP BY dataset, source, complete, start, partitions
"""


def write(store: Store, dataset: str, stretches: Collection[Coverage]) -> None:
    """A stretch with the same source and start as a stored one extends it.

    One that comes as markers extends it only as far as every partition has come.
    """
    for table, kind in (("coverage", Coverage), ("markers", Marker)):
        store.insert(
            table, [{"dataset": dataset, **asdict(s)} for s in stretches if type(s) is kind]
        )
    if starts := [int(s.start.timestamp()) for s in stretches if isinstance(s, Marker)]:
        store.command(_REACHED, dataset=dataset, first=min(starts), last=max(starts))
