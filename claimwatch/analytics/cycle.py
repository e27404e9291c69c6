"""One round of the work that keeps numbers and alerts current while posts keep arriving."""

import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from weakref import WeakKeyDictionary

from filelock import FileLock, Timeout

from claimwatch.analytics.alerts import ledger
from claimwatch.analytics.alerts.delivery import deliver_due
from claimwatch.analytics.alerts.receivers import receivers
from claimwatch.analytics.alerts.settings import AlertSettings
from claimwatch.analytics.alerts.stored_counts import Origin, origin_of, recorded_origins
from claimwatch.analytics.datasets import datasets
from claimwatch.settings import Settings
from claimwatch.store import purge, rollups
from claimwatch.store.connection import Store

_LIVE_HORIZON = timedelta(days=28)  # older episodes are left as they stand
_ARCHIVE_PAUSE = timedelta(minutes=1)  # between two looks at an archive that is still loading
_TERMS_PAUSE = 120  # seconds. Only Grafana waits: whatever else reads terms counts them first.
_SLOW_RECOUNT, _REST_TIMES = 1.0, 9  # one of over a second gets at most a tenth of the time

# The table keeps only an hour of writes, so this does not grow with the store.
_WRITES = "SELECT dataset, (max(noted_at), count()) AS mark FROM changes FINAL GROUP BY dataset"


@dataclass(frozen=True)
class _Look:
    origin: Origin
    mark: object  # the dataset needs another look once this differs
    at: datetime


@dataclass
class _Memory:
    """Only saves work: a new process starts by looking at everything."""

    looks: dict[str, _Look | None]
    recount_after: float = 0
    terms_after: float = 0


_memories: WeakKeyDictionary[Store, _Memory] = WeakKeyDictionary()


def run_once(store: Store, now: datetime | None = None) -> None:
    """A few small queries when nothing is due. It may block on a receiver or on a purge."""
    now = now or datetime.now(UTC)
    settings = AlertSettings()
    told = receivers(settings)
    if store not in _memories:
        _memories[store] = _Memory(dict.fromkeys(found.name for found in datasets(store)))
    memory = _memories[store]
    _recount(store, memory)
    _detect(store, memory, settings.false_alerts_a_month, now)
    if told:
        # Two `watch` processes can share a store, and only one may send.
        with suppress(Timeout), FileLock(Settings().home / "delivery.lock", timeout=0):
            deliver_due(store, told, settings.base_url, now)
    purge.purge_if_due(store)


def _recount(store: Store, memory: _Memory) -> None:
    if (began := time.monotonic()) >= memory.recount_after:
        terms = began >= memory.terms_after
        if rollups.refresh(store, terms=terms) and terms:
            memory.terms_after = began + _TERMS_PAUSE
        if (took := time.monotonic() - began) > _SLOW_RECOUNT:
            memory.recount_after = began + took * (1 + _REST_TIMES)


def _detect(store: Store, memory: _Memory, false_alerts_a_month: float, now: datetime) -> None:
    recorded = recorded_origins(store)
    writes = {row["dataset"]: row["mark"] for row in store.rows(_WRITES)}

    def mark(dataset: str, origin: Origin) -> object:
        if origin.is_live:
            return origin.known_until(now), origin.has_stopped(now)
        return writes.get(dataset)

    for dataset in sorted({*memory.looks, *recorded, *writes}):
        if last := memory.looks.get(dataset):
            origin = recorded.get(dataset, last.origin)
            too_soon = not origin.is_live and now < last.at + _ARCHIVE_PAUSE
            if too_soon or mark(dataset, origin) == last.mark:
                continue
        origin = origin_of(store, dataset)
        since = now - _LIVE_HORIZON if origin.is_live else ledger.EPOCH
        ledger.evaluate(store, dataset, origin, false_alerts_a_month, now, since)
        memory.looks[dataset] = _Look(origin, mark(dataset, origin), now)
