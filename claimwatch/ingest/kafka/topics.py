"""claimwatch's two topics: create them, write to them, and read a known stretch of one."""

import logging
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition
from kafka.admin import OffsetSpec
from kafka.errors import (
    AuthorizationError,
    CoordinatorLoadInProgressError,
    CoordinatorNotAvailableError,
    KafkaError,
    MessageSizeTooLargeError,
    NoError,
    NotCoordinatorError,
    TopicAlreadyExistsError,
)
from kafka.structs import OffsetAndMetadata

from claimwatch.errors import StoreError, UserError
from claimwatch.ingest.kafka.settings import KafkaSettings

_TIMEOUT_SECONDS = 15
_HOUR_MS = 3_600_000
_NO_COORDINATOR = (
    CoordinatorLoadInProgressError,
    CoordinatorNotAvailableError,
    NotCoordinatorError,
)
_FINAL = (AuthorizationError, MessageSizeTooLargeError)

Headers = Sequence[tuple[str, bytes]]

log = logging.getLogger(__name__)


class BrokerError(StoreError):
    """Kafka could not be reached, or could not do it just now. It is safe to try again."""


class Outgoing(NamedTuple):
    key: bytes | None
    value: bytes
    headers: Headers = ()
    partition: int | None = None  # None lets the key choose


@dataclass(frozen=True, slots=True)
class Message:
    partition: int
    offset: int
    key: bytes | None
    value: bytes | None
    headers: Headers = ()


class Topics:
    """A connection to Kafka, safe to share between threads. Entering creates missing topics."""

    def __init__(self, settings: KafkaSettings) -> None:
        self.settings = settings
        self._options = settings.client_options() | {
            "bootstrap_timeout_ms": _TIMEOUT_SECONDS * 1000,
            "request_timeout_ms": _TIMEOUT_SECONDS * 1000,
            "reconnect_backoff_max_ms": 1000,
        }
        self._expiries_told: set[object] = set()
        # The client logs every try of a failure that is reported here once.
        logging.getLogger("kafka").setLevel(logging.CRITICAL)

    def __enter__(self) -> Self:
        with self._reported(), ExitStack() as clients:
            self._admin = clients.enter_context(KafkaAdminClient(**self._options))
            self._create_missing()
            self._producer = KafkaProducer(
                **self._options,
                acks="all",
                enable_idempotence=True,  # so that the client's own retries keep the order
                compression_type="gzip",
                batch_size=256 * 1024,
                linger_ms=50,
                delivery_timeout_ms=2 * _TIMEOUT_SECONDS * 1000,
                max_block_ms=_TIMEOUT_SECONDS * 1000,
                allow_auto_create_topics=False,
                metrics_enabled=False,
            )
            clients.callback(self._close_producer)
            self._clients = clients.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._clients.close()

    def send(self, topic: str, messages: Iterable[Outgoing]) -> None:
        """Return once every in-sync replica has them all. After a failure, some may be there."""
        with self._reported():
            receipts = [
                self._producer.send(topic, value, key, list(headers), partition)
                for key, value, headers, partition in messages
            ]
            self._producer.flush(3 * _TIMEOUT_SECONDS)
            for receipt in receipts:
                receipt.get(_TIMEOUT_SECONDS)

    def partitions(self, topic: str) -> int:
        """As many as the producer knows of, which are all that it has written to."""
        with self._reported():
            return len(self._producer.partitions_for(topic))

    def unread(self, topic: str, group: str) -> dict[int, range]:
        """For each partition, the offsets that Kafka still holds and `group` has not committed."""
        with self._reported():
            (described,) = self._admin.describe_topics([topic])
            parts = [TopicPartition(topic, p["partition_index"]) for p in described["partitions"]]
            if not parts:
                raise BrokerError(f"Kafka has no topic '{topic}'.")
            done = self._committed(group, parts)
            first, end = (
                self._admin.list_partition_offsets(dict.fromkeys(parts, edge))
                for edge in (OffsetSpec.EARLIEST, OffsetSpec.LATEST)
            )
        unread = {}
        for part in parts:
            committed, oldest = done[part].offset if part in done else -1, first[part].offset
            if 0 <= committed < oldest and (part, committed) not in self._expiries_told:
                self._expiries_told.add((part, committed))
                log.warning(
                    "Kafka deleted %d messages in partition %d of '%s' before they were read.",
                    *(oldest - committed, part.partition, topic),
                )
            unread[part.partition] = range(max(committed, oldest), end[part].offset)
        return unread

    def read(self, topic: str, partition: int, offsets: range) -> Iterator[Message]:
        if not offsets:
            return
        part = TopicPartition(topic, partition)
        options: dict[str, Any] = {"auto_offset_reset": "earliest", "fetch_max_wait_ms": 100}
        with self._reported(), closing(KafkaConsumer(**self._options, **options)) as consumer:
            consumer.assign([part])
            consumer.seek(part, offsets.start)
            last_heard = time.monotonic()
            # By position, since an offset can be a transaction's marker and hold no message.
            while (consumer.position(part, _TIMEOUT_SECONDS * 1000) or 0) < offsets.stop:
                for found in consumer.poll(200).get(part, ()):
                    if found.offset in offsets:
                        yield Message(
                            partition, found.offset, found.key, found.value, found.headers
                        )
                    last_heard = time.monotonic()
                if time.monotonic() - last_heard > _TIMEOUT_SECONDS:
                    raise BrokerError(f"Kafka did not send partition {partition} of '{topic}'.")

    def commit(self, topic: str, group: str, offsets: Mapping[int, int]) -> None:
        """For a group that has no members. The workers commit through their own consumers."""
        wanted = {
            TopicPartition(topic, p): OffsetAndMetadata(o, "", -1) for p, o in offsets.items()
        }
        with self._reported():
            self._committed(group, list(wanted))
            for fault in self._admin.alter_group_offsets(group, wanted).values():
                if fault is not NoError:
                    raise fault

    def _committed(self, group: str, parts: list[TopicPartition]) -> Any:
        """Waits for the group's coordinator, which a new cluster starts only when first asked."""
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while True:
            try:
                return self._admin.list_group_offsets({group: parts})[group]
            except _NO_COORDINATOR:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.2)

    def _create_missing(self) -> None:
        settings = self.settings
        partitions = {settings.topic: settings.partitions, settings.dead_letter_topic: 1}
        # Looking first lets an account that may not create topics use ones made for it.
        for topic in partitions.keys() - self._admin.list_topics():
            layout = {
                "num_partitions": partitions[topic],
                "replication_factor": settings.replicas or -1,
                "configs": {
                    "retention.ms": str(settings.retention_hours * _HOUR_MS),
                    # A segment expires whole, and by default a quiet topic's spans a week.
                    "segment.ms": str(_HOUR_MS),
                    # Whatever another producer uses, the broker then keeps what a worker can read.
                    "compression.type": "gzip",
                    "cleanup.policy": "delete",
                },
            }
            with suppress(TopicAlreadyExistsError):  # another role is starting too
                self._admin.create_topics({topic: layout})
        self._admin.wait_for_topics(partitions, _TIMEOUT_SECONDS * 1000)

    def _close_producer(self) -> None:
        with suppress(KafkaError):  # whatever is unsent was reported to the one who sent it
            self._producer.close(timeout=1)

    @contextmanager
    def _reported(self) -> Iterator[None]:
        try:
            yield
        except KafkaError as error:
            kind = UserError if isinstance(error, _FINAL) else BrokerError
            # The client reports a refused password or certificate as a broker that never answered.
            secured = self.settings.uses_sasl or self.settings.uses_tls
            also = ", including any password and certificates" if secured else ""
            raise kind(
                f"Kafka at {self.settings.brokers} failed: {str(error).rstrip('.')}. "
                f"Check that it is running, and the CLAIMWATCH_KAFKA_* settings{also}."
            ) from error
