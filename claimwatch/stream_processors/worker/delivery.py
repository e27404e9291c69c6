"""From a batch of messages to the offsets that are safe to commit. Everything here blocks."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cache, partial

from claimwatch.classifiers.classifier import Classifier
from claimwatch.ingest.kafka import dead_letters
from claimwatch.ingest.kafka.messages import UnusableError, decode
from claimwatch.ingest.kafka.topics import Message, Topics
from claimwatch.records import Event
from claimwatch.store.connection import Store
from claimwatch.stream_processors.batch import process
from claimwatch.stream_processors.vitals import Vitals

Failure = tuple[Message, str]

log = logging.getLogger(__name__)


class Delivery:
    """An offset is returned only when every message before it is stored or is a dead letter.

    Faust discards what it has fetched whenever partitions move, and does not rewind a partition
    that has no commit yet. So the order of what it hands over is checked here and never assumed,
    and anything that it passed over is fetched directly.
    """

    def __init__(
        self, topics: Topics, store: Store, classifier: Classifier, vitals: Vitals
    ) -> None:
        self._topics, self._store, self._classifier = topics, store, classifier
        self._vitals = vitals
        self._next: dict[int, int] = {}  # by partition, the first offset that is not yet settled

    def settle(self, messages: Sequence[Message]) -> dict[int, int]:
        """Waits for as long as the store or Kafka is down. Returns offsets by partition."""
        whole = self._vitals.patiently("kafka", partial(self._without_holes, messages))
        self._handle(whole)
        offsets = {message.partition: message.offset + 1 for message in whole}
        self._next |= offsets
        return offsets

    def catch_up(self, partitions: Collection[int]) -> dict[int, int]:
        """Settle a batch of whatever waits in partitions that Faust has gone quiet on."""
        room = self._topics.settings.batch_size
        offsets = {}
        for partition, unread in self._vitals.patiently("kafka", self.unread).items():
            if partition in partitions and (stretch := unread[:room]):
                read = partial(self._read, partition, stretch)
                self._handle(self._vitals.patiently("kafka", read))
                offsets[partition] = stretch.stop
                room -= len(stretch)
        self._next |= offsets
        return offsets

    def unread(self) -> dict[int, range]:
        return self._topics.unread(self._topics.settings.topic, self._topics.settings.group)

    def _read(self, partition: int, offsets: range) -> list[Message]:
        found = list(self._topics.read(self._topics.settings.topic, partition, offsets))
        if found:
            log.warning("Fetched %d messages that the consumer had passed over.", len(found))
        return found

    def _without_holes(self, messages: Sequence[Message]) -> list[Message]:
        unread: Callable[[], dict[int, range]] = cache(self.unread)
        expected = defaultdict(int, self._next)
        whole = []
        for message in messages:
            partition = message.partition
            if message.offset > expected[partition]:  # usually because another worker got further
                start = max(expected[partition], unread()[partition].start)
                whole += self._read(partition, range(start, message.offset))
            whole.append(message)
            expected[partition] = message.offset + 1
        return whole

    def _handle(self, messages: Sequence[Message]) -> None:
        started = time.monotonic()
        failures: list[Failure] = []
        by_dataset: dict[str, list[tuple[Message, Event]]] = defaultdict(list)
        for message in messages:
            try:
                dataset, event = decode(message.value)
            except UnusableError as error:
                failures.append((message, str(error)))
            else:
                by_dataset[dataset].append((message, event))
        stored = []
        for dataset, decoded in by_dataset.items():
            stored += self._store_events(dataset, decoded, failures)
        self._vitals.patiently("kafka", partial(dead_letters.set_aside, self._topics, failures))
        self._vitals.count(stored, time.monotonic() - started, len(failures))

    def _store_events(
        self, dataset: str, decoded: Sequence[tuple[Message, Event]], failures: list[Failure]
    ) -> list[Event]:
        """A post whose content trips the pipeline is found by halving, and joins `failures`."""
        events = [event for _, event in decoded]
        try:
            self._vitals.patiently(
                "store", partial(process, events, dataset, self._store, self._classifier)
            )
        except (ValueError, OverflowError) as error:
            if half := len(decoded) // 2:
                first = self._store_events(dataset, decoded[:half], failures)
                return first + self._store_events(dataset, decoded[half:], failures)
            failures.append((decoded[0][0], f"it could not be processed: {error!r}"))
            return []
        return events
