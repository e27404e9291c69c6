"""A stored dataset as the detector's counts: by day for an archive, by hour for live data."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from claimwatch.analytics.alerts.counts import DAY, HOUR, Change, Counts, Flags, Floats
from claimwatch.analytics.selection import Selection
from claimwatch.analytics.totals import coverage_of, series
from claimwatch.classifiers.taxonomy import CLAIMS
from claimwatch.store.connection import Store

STALL = timedelta(minutes=20)  # with no word from any feed, after which collection has stopped
_SETTLING = timedelta(minutes=2)  # for an hour's last posts to come through every partition
_MOSTLY_DOWN = 0.5  # of an hour
_RETIRED = timedelta(days=7)  # as in the recorded_hours view
_NEVER = date(1970, 1, 1)

_COLLECTED = """
SELECT dataset, min(start) AS since, max(end) AS until FROM coverage WHERE complete GROUP BY dataset
"""
_OBSERVED = "SELECT 1 FROM posts WHERE dataset = %(dataset)s AND observed_at IS NOT NULL LIMIT 1"
_CONNECTED = "SELECT hour, share, forgotten FROM recorded_hours WHERE dataset = %(dataset)s"
_SOURCES = """
SELECT source, start, end FROM coverage FINAL WHERE dataset = %(dataset)s AND complete
ORDER BY start
"""
_COLUMNS = ("posts", "scored", "contrarian", "hate_scored", "hate")


@dataclass(frozen=True)
class Origin:
    """How a dataset's posts came. Only a feed records its collection, so no replay is live."""

    is_hourly: bool
    collected_since: datetime | None = None
    collected_until: datetime | None = None

    @property
    def is_live(self) -> bool:
        return self.collected_until is not None

    def collected_before(self, moment: datetime) -> bool:
        return self.collected_since is not None and self.collected_since < moment

    def has_stopped(self, now: datetime) -> bool:
        return self.collected_until is not None and now - self.collected_until >= STALL

    def known_until(self, now: datetime) -> datetime:
        """The end of the last hour that can be judged. A stop need not wait for its hour's end."""
        if self.has_stopped(now):
            return _hour_of(now) + HOUR
        return _hour_of(min(now, self.collected_until or now) - _SETTLING)


def recorded_origins(store: Store) -> dict[str, Origin]:
    """Of the datasets that feeds have recorded. One small query."""
    rows = store.rows(_COLLECTED)
    return {row["dataset"]: Origin(True, row["since"], row["until"]) for row in rows}


def origin_of(store: Store, dataset: str) -> Origin:
    if recorded := recorded_origins(store).get(dataset):
        return recorded
    return Origin(is_hourly=bool(store.rows(_OBSERVED, dataset=dataset)))


def stored_counts(
    store: Store, selection: Selection, origin: Origin, now: datetime
) -> Counts | None:
    """None if there is nothing to judge yet."""
    dataset, since = selection.dataset, selection.first or _NEVER
    step = HOUR if origin.is_hourly else DAY
    points = series(store, selection, "hour" if origin.is_hourly else "day")
    coverage = {point.start: point.coverage for point in points}
    days = coverage if step == DAY else coverage_of(store, selection, "day")
    covered = [start for start, kind in coverage.items() if kind != "gap"]
    if not covered and not (origin.is_live and since != _NEVER):
        return None
    start = covered[0] if covered else datetime.combine(since, time(), UTC)
    end = origin.known_until(now) if origin.is_live else covered[-1] + step
    if end <= start:
        return None
    times = [start + n * step for n in range((end - start) // step)]
    kinds = np.array([coverage.get(at, "gap") for at in times])
    totals = [vars(point) for point in points if point.posts and start <= point.start < end]
    partial = kinds == "partial"
    if step == DAY:
        outage = _holes(kinds)
    else:
        outage = _outages(store, dataset, origin, now, times) & (kinds != "whole")
    counts = Counts(
        start,
        step,
        _columns(totals, start, step, np.where(kinds == "gap", np.nan if step == DAY else 0, 0.0)),
        partial & ~outage,
        outage,
        whole_days=frozenset(at.date() for at, kind in days.items() if kind == "whole"),
        mixed=tuple(row["start"] for row in totals if not _model(row)),
    )
    changes = [*_model_changes(totals), *_source_changes(store, dataset)]
    # A set-up that changes on its first day has no baseline to lose.
    kept = (change for change in changes if start + DAY <= change.at < end)
    return replace(counts, changes=tuple(sorted(kept, key=lambda change: change.at)))


def _columns(
    totals: list[dict[str, Any]], start: datetime, step: timedelta, empty: Floats
) -> dict[str, Floats]:
    found = {name: [row[name] for row in totals] for name in _COLUMNS}
    found |= {f"claim:{claim}": [row["claims"].get(claim, 0) for row in totals] for claim in CLAIMS}
    places = [(row["start"] - start) // step for row in totals]
    columns = {name: empty.copy() for name in found}
    for name, numbers in found.items():
        columns[name][places] = numbers
    mixed = [place for place, row in zip(places, totals, strict=True) if not _model(row)]
    for name in columns.keys() - {"posts"}:
        columns[name][mixed] = np.nan
    return columns


def _holes(kinds: NDArray[np.str_]) -> Flags:
    """A partial day at the edge of a gap or of the data is no news. One amid whole days is."""
    around = np.pad(kinds != "gap", 1)
    return np.asarray((kinds == "partial") & around[:-2] & around[2:])


def _outages(
    store: Store, dataset: str, origin: Origin, now: datetime, times: list[datetime]
) -> Flags:
    if origin.collected_until is None:
        return np.zeros(len(times), bool)
    rows = store.rows(_CONNECTED, dataset=dataset)
    up = {row["hour"] for row in rows if row["share"] >= _MOSTLY_DOWN or row["forgotten"]}
    first = min(row["hour"] for row in rows)
    stop = _hour_of(origin.collected_until) if origin.has_stopped(now) else times[-1] + HOUR
    return np.array([at >= stop or (at > first and at not in up) for at in times])


def _model(row: dict[str, Any]) -> str | None:
    """The one that labelled this day or hour. With none, its shares are taken as unknown."""
    model, labelled = max(row["posts_by_model"].items(), key=lambda each: each[1])
    others = row["posts"] - labelled
    # A few late posts from another model cannot move a share, and must not hide a rise.
    is_few = 100 * others <= row["posts"] or (others == 1 and row["posts"] >= 20)
    return str(model) if is_few else None


def _model_changes(totals: list[dict[str, Any]]) -> Iterator[Change]:
    previous = None
    for row in totals:
        if model := _model(row):
            if previous not in (None, model):
                yield Change(row["start"], "model", model)
            previous = model


def _source_changes(store: Store, dataset: str) -> Iterator[Change]:
    """A source is a network and a digest of its search terms, as in `bluesky:1f3a`."""
    stretches = store.rows(_SOURCES, dataset=dataset)
    ends: dict[str, datetime] = {}
    latest: dict[str, dict[str, Any]] = {}  # by network
    for stretch in stretches:
        source = stretch["source"]
        previous = latest.get(network := source.partition(":")[0])
        if previous is None or source not in ends:
            is_new = True
        else:  # it comes back after other terms, or after the other feeds had gone on without it
            replaced = previous["source"] != source and previous["start"] >= ends[source]
            is_new = replaced or min(stretch["start"], max(ends.values())) > ends[source] + _RETIRED
        if is_new:
            yield Change(stretch["start"], "search terms", source)
        ends[source] = max(stretch["end"], ends.get(source, stretch["end"]))
        latest[network] = stretch
    for network, stretch in latest.items():
        if (retired := ends[stretch["source"]] + _RETIRED) < max(ends.values()):
            yield Change(retired, "search terms", f"none on {network}")


def _hour_of(moment: datetime) -> datetime:
    return moment.replace(minute=0, second=0, microsecond=0)
