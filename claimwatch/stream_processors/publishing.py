"""The ingest role: records from any source go to Kafka, counted as the embedded loop counts."""

import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from datetime import datetime
from functools import partial

from claimwatch.ingest.kafka.messages import UnusableError, encode, key_of
from claimwatch.ingest.kafka.topics import Outgoing, Topics
from claimwatch.records import Coverage, Event, Marker, Post, Record
from claimwatch.stream_processors.embedded import Tally, batches
from claimwatch.stream_processors.vitals import Vitals

_LONGEST_SILENCE = 5  # seconds; an archive's empty months are not sat through
_SHORTEST_PAUSE = 0.1

log = logging.getLogger(__name__)


class Publisher:
    def __init__(self, topics: Topics, dataset: str, vitals: Vitals) -> None:
        self._topics, self._dataset, self._vitals = topics, dataset, vitals
        self.tally = Tally()  # `stored` counts the posts that Kafka has
        self._marked: dict[tuple[str, datetime], list[datetime]] = {}  # ends, by partition

    def publish(self, events: Sequence[Event]) -> None:
        """Return once Kafka has them all, or raise BrokerError with nothing counted."""
        started = time.monotonic()
        usable: list[Event] = []
        messages, stretches, refused = [], [], []
        for event in events:
            try:
                message = self._message(event)
            except UnusableError as error:
                refused.append(f"Rejected {getattr(event, 'id', event)!r:.100}: {error}")
                continue
            usable.append(event)
            if isinstance(event, Coverage) and event.complete:
                stretches.append(event)
            else:
                messages.append(message)
        self._vitals.attempt("kafka", partial(self._send, messages, stretches))
        self.tally.rejected += len(refused)
        for line in refused:
            log.warning(line)
        self._vitals.count(usable, time.monotonic() - started)
        for event in usable:
            self.tally.stored += isinstance(event, Post)
            self.tally.count_unless_post(event)

    def replay(self, records: Iterable[Record], speed: float | None = None) -> None:
        """Publish an archive, waiting out outages. What a failing source gave is sent first."""
        paced = _paced(records, speed) if speed else records
        for batch in filter(None, batches(paced, self.tally)):
            self._vitals.patiently("kafka", partial(self.publish, batch))

    def _send(self, messages: Sequence[Outgoing], stretches: Sequence[Coverage]) -> None:
        """Order holds only within a partition, so coverage follows its posts down every one."""
        topic = self._topics.settings.topic
        self._topics.send(topic, messages)
        for stretch in stretches:
            count = self._topics.partitions(topic)
            ends = self._marked.get((stretch.source, stretch.start), []) + [stretch.start] * count
            markers = [
                Marker(**asdict(stretch), partition=n, partitions=count, previous_end=ends[n])
                for n in range(count)
            ]
            self._topics.send(topic, [self._message(m, m.partition) for m in markers])
            self._marked[stretch.source, stretch.start] = [stretch.end] * count

    def _message(self, event: Event, partition: int | None = None) -> Outgoing:
        value = encode(self._dataset, event)  # first, as it refuses what `key_of` cannot encode
        return Outgoing(key_of(event), value, partition=partition)


def _paced(records: Iterable[Record], speed: float) -> Iterator[Record | None]:
    pace = Pace(speed)
    for record in records:
        if isinstance(record, Post):
            due = pace.due(record.counted_at)
            if due - time.monotonic() > _SHORTEST_PAUSE:
                yield None  # so that what is in hand does not wait too
                time.sleep(max(0, due - time.monotonic()))
        yield record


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
