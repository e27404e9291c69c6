"""Follow a feed: reconnect, gather batches, deliver them, and only then save the cursor."""

import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from queue import Empty, Full, Queue

from claimwatch.errors import StoreError, UserError
from claimwatch.ingest.feeds.cursors import CursorFile
from claimwatch.ingest.feeds.feed import Backoff, Cursor, Dropped, Feed, Step, clock
from claimwatch.records import Coverage, Event, Post, Rejected, Removal, Skipped

Deliver = Callable[[list[Event]], object]

BATCH_EVENTS = 1000
_WAITING_STEPS = 20_000  # past this, reading waits for delivery
_STEADY_SECONDS = 30  # a connection that fails sooner does not reset the back-off
_LONGEST_ASKED_WAIT = 3600
_STORE_BACKOFF = Backoff(1, 60)
_TICK_SECONDS = 0.2


@dataclass
class Totals:
    """What has been read and delivered since the start."""

    posts: int = 0
    removals: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    unreadable: int = 0  # their text is not kept, since no deletion could ever find it
    covered_until: datetime | None = None

    def __str__(self) -> str:
        counts = {"posts kept": self.posts, "deletion notices": self.removals, **self.skipped}
        counts["unreadable"] = self.unreadable
        parts = [f"{n:,} {kind}" for kind, n in counts.items() if n or kind == "posts kept"]
        until = f"read up to {clock(self.covered_until)}" if self.covered_until else "nothing read"
        return f"{until}; {', '.join(parts)}"


@dataclass
class Follower:
    feed: Feed
    cursor_file: CursorFile
    deliver: Deliver
    stop: threading.Event
    note: Callable[[str], None]
    batch_seconds: float
    report_seconds: float = 60
    totals: Totals = field(default_factory=Totals)

    def run(self) -> None:
        """Block until `stop` is set or the feed fails for good. Either way, deliver what came."""
        steps: Queue[Step | Exception] = Queue(_WAITING_STEPS)
        cursor = self.cursor_file.load()
        # Its own thread keeps the socket drained during a delivery: services drop slow readers.
        threading.Thread(target=self._read, args=(cursor, steps), daemon=True).start()
        next_report = time.monotonic() + self.report_seconds
        try:
            while not self.stop.is_set() or not steps.empty():
                self._deliver_batch(steps)
                if time.monotonic() >= next_report:
                    next_report = time.monotonic() + self.report_seconds
                    self._say(str(self.totals))
        finally:
            self.stop.set()
            self._say(f"stopped; {self.totals}")

    def _deliver_batch(self, steps: Queue[Step | Exception]) -> None:
        events: list[Event] = []
        stretches: dict[object, Coverage] = {}
        cursor = failure = None
        deadline = time.monotonic() + self.batch_seconds
        while len(events) < BATCH_EVENTS and time.monotonic() < deadline:
            try:
                step = steps.get(timeout=min(_TICK_SECONDS, self.batch_seconds))
            except Empty:
                if self.stop.is_set():
                    break
                continue
            if isinstance(step, Exception):
                failure = step
                break
            cursor = step.cursor or cursor
            for record in step.records:
                match record:
                    case Coverage():
                        # Each record of a stretch is the same stretch, grown.
                        key = record.start, record.complete
                        if record.end >= stretches.setdefault(key, record).end:
                            stretches[key] = record
                    case Skipped():
                        self.totals.skipped[record.kind] += 1
                    case Rejected():
                        self.totals.unreadable += 1
                    case _:
                        events.append(record)
        if events or stretches:
            self._deliver([*events, *stretches.values()])
            self.totals.posts += sum(isinstance(event, Post) for event in events)
            self.totals.removals += sum(isinstance(event, Removal) for event in events)
        if cursor:
            self.cursor_file.save(cursor)
            self.totals.covered_until = cursor.time
        if failure:
            raise failure

    def _deliver(self, events: list[Event]) -> None:
        failures = 0
        while True:
            try:
                self.deliver(events)
                return
            except StoreError as error:
                if self.stop.is_set():
                    raise
                failures += 1
                wait = _STORE_BACKOFF.seconds(failures)
                self._say(f"{error} Trying again in {wait:g} s.")
                self.stop.wait(wait)

    def _read(self, cursor: Cursor | None, steps: Queue[Step | Exception]) -> None:
        failures: Counter[Backoff] = Counter()
        while not self.stop.is_set():
            began = time.monotonic()
            try:
                for step in self.feed.read(cursor):
                    if step.note:
                        self._say(step.note)
                    self._put(step, steps)
                    if self.stop.is_set():
                        return
                    cursor = step.cursor or cursor
                    if time.monotonic() - began > _STEADY_SECONDS:
                        failures.clear()
            except Dropped as drop:
                if self.stop.is_set():
                    return
                failures[drop.backoff] += 1
                wait = drop.backoff.seconds(failures[drop.backoff])
                wait = max(wait, min(drop.asked_wait, _LONGEST_ASKED_WAIT))
                self._say(f"not connected, trying again in {wait:.4g} s: {drop}")
                self.stop.wait(wait)
            except Exception as error:
                told = UserError(self._masked(str(error)))
                self._put(told if isinstance(error, UserError) else error, steps)
                return

    def _put(self, step: Step | Exception, steps: Queue[Step | Exception]) -> None:
        while not self.stop.is_set():
            with suppress(Full):
                steps.put(step, timeout=_TICK_SECONDS)
                return

    def _say(self, message: str) -> None:
        self.note(f"{self.feed.network}: {self._masked(message)}")

    def _masked(self, message: str) -> str:
        """A server's error may quote the token that it refused, and may be a whole web page."""
        if self.feed.token:
            message = message.replace(self.feed.token.get_secret_value(), "[token]")
        return "".join(c if c.isprintable() else " " for c in message[:600])
