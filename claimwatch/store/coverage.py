"""When each source was connected."""

from collections.abc import Collection
from dataclasses import fields
from datetime import timedelta

from claimwatch.records import Coverage, Marker
from claimwatch.store.connection import Store

_COLUMNS = [field.name for field in fields(Coverage)]
_PRECISION = timedelta(milliseconds=1)  # of a stored time

_MARKERS = """
FROM markers FINAL
WHERE dataset = %(dataset)s AND toUnixTimestamp(start) BETWEEN %(first)s AND %(last)s
"""
_BY_PARTITION = f"""
SELECT source, toUnixTimestamp(start) AS second, partition, max(end) AS until {_MARKERS}
GROUP BY source, second, partition
"""
# Every worker runs this after writing its own markers, so the last to write sees them all.
# Until then the stretch has no length, which still tells a feed's days from an archive's.
_EXTEND = f"""
INSERT INTO coverage (dataset, source, complete, start, end)
SELECT dataset, source, complete, start, if(count() = partitions, min(end), start) {_MARKERS}
GROUP BY dataset, source, complete, start, partitions
"""


def write(store: Store, dataset: str, stretches: Collection[Coverage]) -> None:
    """A stretch with the same source and start as a stored one extends it."""
    store.insert("coverage", [_row(dataset, s) for s in stretches if not isinstance(s, Marker)])
    if markers := [stretch for stretch in stretches if isinstance(stretch, Marker)]:
        _advance(store, dataset, markers)


def _advance(store: Store, dataset: str, markers: list[Marker]) -> None:
    """Cover only what every partition has brought. Where markers are missing, so are posts."""
    seconds = [int(marker.start.timestamp()) for marker in markers]
    scope = {"dataset": dataset, "first": min(seconds), "last": max(seconds)}
    reached = {
        (row["source"], row["second"], row["partition"]): row["until"]
        for row in store.rows(_BY_PARTITION, **scope)
    }
    losses = []
    for marker, second in zip(markers, seconds, strict=True):
        place = marker.source, second, marker.partition
        until = reached.get(place, marker.start)
        if marker.previous_end > until + _PRECISION:  # as when Kafka's retention ran out
            losses.append(
                Coverage(source=marker.source, start=until, end=marker.end, complete=False)
            )
        reached[place] = max(until, marker.end)
    write(store, dataset, losses)
    store.insert(
        "markers",
        [
            _row(dataset, m) | {"partition": m.partition, "partitions": m.partitions}
            for m in markers
        ],
    )
    store.command(_EXTEND, **scope)


def _row(dataset: str, stretch: Coverage) -> dict[str, object]:
    return {"dataset": dataset} | {name: getattr(stretch, name) for name in _COLUMNS}
