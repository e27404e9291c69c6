"""The ingest role: records from any source go to Kafka, counted as the embedded loop counts."""

import logging
import time
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import partial

from claimwatch.errors import UserError
from claimwatch.ingest.kafka.messages import UnusableError, encode, key_of
from claimwatch.ingest.kafka.topics import Topics
from claimwatch.records import Coverage, Event, Post, Record, Rejected, Removal, Skipped
from claimwatch.stream_processors.embedded import BATCH_EVENTS, Tally
from claimwatch.stream_processors.vitals import Vitals

_LONGEST_SILENCE = 5  # seconds; an archive's empty months are not sat through
_SHORTEST_PAUSE = 0.1

log = logging.getLogger(__name__)


class Publisher:
    def __init__(self, topics: Topics, dataset: str, vitals: Vitals) -> None:
        self._topics, self._dataset, self._vitals = topics, dataset, vitals
        self.tally = Tally()  # `stored` counts the posts that Kafka has

    def publish(self, events: Sequence[Event]) -> None:
        """Return once Kafka has them all, or raise BrokerError with nothing counted."""
        started = time.monotonic()
        usable, messages, refused = [], [], []
        for event in events:
            try:
                value = encode(self._dataset, event)
            except UnusableError as error:
                refused.append(f"Rejected {getattr(event, 'id', event)!r:.100}: {error}")
            else:
                usable.append(event)
                messages.append((key_of(event), value, ()))
        topic = self._topics.settings.topic
        self._vitals.attempt("kafka", partial(self._topics.send, topic, messages))
        self.tally.rejected += len(refused)
        for line in refused:
            log.warning(line)
        self._vitals.count(usable, time.monotonic() - started)
        for event in usable:
            match event:
                case Post():
                    self.tally.stored += 1
                case Removal():
                    self.tally.skipped["deletion notice"] += 1
                case Coverage():
                    self.tally.skipped["coverage notice"] += 1

    def replay(self, records: Iterable[Record], speed: float | None = None) -> None:
        """Publish an archive, waiting out outages. What a failing source gave is sent first."""
        pace = Pace(speed) if speed else None
        batch: list[Event] = []

        def flush() -> None:
            events, batch[:] = batch.copy(), []
            if events:
                self._vitals.patiently("kafka", partial(self.publish, events))

        try:
            for record in records:
                if isinstance(record, Rejected):
                    self.tally.rejected += 1
                    continue
                if isinstance(record, Skipped):
                    self.tally.skipped[record.kind] += 1
                    continue
                if pace and isinstance(record, Post):
                    due = pace.due(record.counted_at)
                    if due - time.monotonic() > _SHORTEST_PAUSE:
                        flush()
                        time.sleep(max(0, due - time.monotonic()))
                batch.append(record)
                if len(batch) >= BATCH_EVENTS:
                    flush()
        except UserError:
            flush()
            raise
        flush()


class Pace:
    """Maps an archive's times to the clock. A post that is out of order is due at once."""

    def __init__(self, speed: float) -> None:
        self._speed = speed
        self._latest: datetime | None = None
        self._due = 0.0

    def due(self, at: datetime) -> float:
        if self._latest is None:
            self._latest, self._due = at, time.monotonic()
        elif at > self._latest:
            self._due += min((at - self._latest).total_seconds() / self._speed, _LONGEST_SILENCE)
            self._latest = at
        return self._due
