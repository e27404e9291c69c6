"""How a role is doing: its Prometheus metrics, its health, and its rows in `heartbeats`."""

import logging
import math
import os
import socket
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from typing import TypeVar

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from claimwatch.errors import StoreError, UserError
from claimwatch.records import Event, Post
from claimwatch.store.connection import Store

T = TypeVar("T")

HEARTBEAT_SECONDS = 10
_LONGEST_PAUSE = 4  # seconds between two tries
_TOTALS = {
    "posts": "claimwatch_posts_total",
    "dead_letters": "claimwatch_dead_letters_total",
    "batches": "claimwatch_batch_seconds_count",
    "batch_seconds": "claimwatch_batch_seconds_sum",
}

log = logging.getLogger(__name__)


class StoppedError(Exception):
    """The role was told to stop while it waited for the store or for Kafka."""


class Vitals:
    def __init__(self, role: str) -> None:
        self.role = role
        self.stopping = threading.Event()
        self.lag: int | None = None
        self._newest: datetime | None = None
        self._troubles = {"start": "starting"}

        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._posts = Counter(
            "claimwatch_posts", "Posts handled, whether new or not.", registry=registry
        )
        self._dead_letters = Counter(
            "claimwatch_dead_letters", "Messages set aside as unusable.", registry=registry
        )
        self._batch_seconds = Histogram(
            "claimwatch_batch_seconds",
            "Time to finish a batch, or a round of analytics.",
            buckets=(0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300),
            registry=registry,
        )
        for name, meaning, read in (
            ("healthy", "1 if /health answers 200.", lambda: float(not self.troubles)),
            ("lag_messages", "Messages that wait in Kafka.", self._lag),
            ("newest_post_age_seconds", "Age of the newest post handled.", self._newest_age),
        ):
            Gauge(f"claimwatch_{name}", meaning, registry=registry).set_function(read)

    @property
    def troubles(self) -> dict[str, str]:
        """What is wrong, by the part that found it. A healthy role has none."""
        return self._troubles.copy()

    def report(self, part: str, trouble: str | None) -> None:
        """Only a change is logged, so an outage costs two lines."""
        if trouble is None:
            if self._troubles.pop(part, None) and part != "start":
                log.warning("%s: working again.", part)
            return
        if part not in self._troubles:
            log.warning("%s: waiting. %s", part, trouble)
        self._troubles[part] = trouble

    def count(self, events: Sequence[Event], seconds: float, dead_letters: int = 0) -> None:
        times = [event.counted_at for event in events if isinstance(event, Post)]
        self._posts.inc(len(times))
        self._dead_letters.inc(dead_letters)
        self._batch_seconds.observe(seconds)
        self._newest = max(filter(None, [self._newest, *times]), default=None)

    def attempt(self, part: str, work: Callable[[], T]) -> T:
        """Do `work` once. If the store or Kafka fails it, the role is unhealthy until one works."""
        try:
            result = work()
        except StoreError as error:
            self.report(part, str(error))
            raise
        self.report(part, None)
        return result

    def patiently(self, part: str, work: Callable[[], T]) -> T:
        """Attempt `work` until it finishes, or the role is told to stop."""
        pause = 0.25
        while True:
            try:
                return self.attempt(part, work)
            except StoreError as error:
                if self.stopping.wait(pause):
                    raise StoppedError from error
                pause = min(2 * pause, _LONGEST_PAUSE)

    @contextmanager
    def heartbeats(self, store: Store) -> Iterator[None]:
        """Write a row every few seconds, and a last one on leaving."""
        over = threading.Event()
        instance = f"{socket.gethostname()}:{os.getpid()}"

        def beat() -> None:
            before = self._totals()
            last = False
            while not last:
                last = over.wait(HEARTBEAT_SECONDS)
                now = self._totals()
                row = {name: now[name] - before[name] for name in now} | {
                    "role": self.role,
                    "instance": instance,
                    "healthy": not self.troubles.keys() - {"heartbeat"},
                    "lag": self.lag,
                    "newest_post_at": self._newest,
                }
                with suppress(UserError):  # its counts then go into the next row
                    self.attempt("heartbeat", partial(store.insert, "heartbeats", [row]))
                    before = now

        thread = threading.Thread(target=beat, daemon=True)
        thread.start()
        try:
            yield
        finally:
            over.set()
            thread.join(HEARTBEAT_SECONDS)

    def _totals(self) -> dict[str, float]:
        totals = {
            column: self.registry.get_sample_value(metric) or 0.0
            for column, metric in _TOTALS.items()
        }
        return totals | {"seconds": time.monotonic()}

    def _lag(self) -> float:
        return math.nan if self.lag is None else self.lag

    def _newest_age(self) -> float:
        return time.time() - self._newest.timestamp() if self._newest else math.nan
