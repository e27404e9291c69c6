"""The Faust app: read, cut a batch, store it, and only then commit.

Faust's acknowledgements are off. It acknowledges messages that it skips in a rebalance, and `take`
acknowledges a batch whose body failed, so the offsets to commit come from `Delivery` alone.
"""

import asyncio
import logging
import tempfile
import threading
import time
from collections.abc import Mapping
from typing import Any

import faust
from faust.types import TP, StreamT

from claimwatch.classifiers.classifier import Classifier
from claimwatch.errors import UserError
from claimwatch.ingest.kafka.settings import KafkaSettings
from claimwatch.ingest.kafka.topics import Message, Topics
from claimwatch.store.connection import Store
from claimwatch.stream_processors.vitals import Vitals
from claimwatch.stream_processors.worker.delivery import Delivery
from claimwatch.stream_processors.worker.inbox import Inbox

_TICK = 0.25  # seconds between looks at whether to stop
_LAG_SECONDS = 5
_QUIET_SECONDS = 10
_JOIN_SECONDS = 180
_LEAVE_SECONDS = 10


def run(topics: Topics, store: Store, classifier: Classifier, vitals: Vitals) -> None:
    """Work until `vitals.stopping` is set. If Faust fails, raise, for a supervisor to restart."""
    for library in ("faust", "mode"):  # they log whole task trees; a crash is reported from here
        logging.getLogger(library).setLevel(logging.CRITICAL)
    logging.getLogger("aiokafka").setLevel(logging.ERROR)

    threading.excepthook = _unless_cancelled

    async def main(folder: str) -> None:
        delivery = Delivery(topics, store, classifier, vitals)
        await _Worker(topics.settings, folder, delivery, vitals).run()

    with tempfile.TemporaryDirectory() as folder:  # Faust wants one, for tables that this app lacks
        asyncio.run(main(folder))


def _unless_cancelled(death: threading.ExceptHookArgs) -> None:
    """The consumer's thread ends with this error if it is stopped while the broker is down."""
    if death.exc_type is not asyncio.CancelledError:
        threading.__excepthook__(death)


class _Worker:
    def __init__(
        self, settings: KafkaSettings, folder: str, delivery: Delivery, vitals: Vitals
    ) -> None:
        self._topic, self._delivery, self._vitals = settings.topic, delivery, vitals
        self._inbox = Inbox(settings.batch_size, settings.batch_seconds)
        self._partitions: set[int] = set()
        self._seconds_outside = 0  # of its group, while Kafka answered
        self._longest_outside = _JOIN_SECONDS + settings.session_seconds
        self._app = app = _faust_app(settings, folder)
        app.agent(app.topic(settings.topic, acks=False), name="receive")(self._receive)
        app.on_partitions_revoked.connect(self._on_revoked)
        app.on_partitions_assigned.connect(self._on_assigned)  # type: ignore[arg-type]

    async def run(self) -> None:
        starting = asyncio.create_task(self._app.start())
        threading.Thread(target=self._watch_lag, daemon=True).start()
        try:
            await self._work(starting)
        finally:
            self._vitals.stopping.set()
            starting.cancel()
            # Leaving the group hands the partitions over at once, but needs a broker.
            await asyncio.wait([asyncio.create_task(self._app.stop())], timeout=_LEAVE_SECONDS)

    async def _work(self, starting: "asyncio.Task[None]") -> None:
        last_heard = time.monotonic()
        while not self._vitals.stopping.is_set():
            if fault := self._app.crash_reason or (starting.done() and starting.exception()):
                raise UserError(f"The Kafka consumer failed: {fault!r}. No post is lost.")
            if self._seconds_outside > self._longest_outside:
                raise UserError("Kafka answers, but the worker cannot join its consumer group.")
            if messages := await self._inbox.take(_TICK):
                await self._commit(await asyncio.to_thread(self._delivery.settle, messages))
                last_heard = time.monotonic()
            elif self._app.rebalancing or not self._vitals.lag:
                last_heard = time.monotonic()
            elif time.monotonic() - last_heard > _QUIET_SECONDS:
                offsets = await asyncio.to_thread(self._delivery.catch_up, self._partitions)
                await self._commit(offsets)
                if not offsets:
                    last_heard = time.monotonic()

    async def _receive(self, stream: StreamT[Any]) -> None:
        async for event in stream.events():
            await self._inbox.room()
            found = event.message
            is_current = found.generation_id == self._app.consumer_generation_id
            if is_current and found.partition in self._partitions:  # or it will come again
                self._inbox.add(Message(found.partition, found.offset, found.key, found.value))

    async def _commit(self, offsets: Mapping[int, int]) -> None:
        """A commit that fails or comes too late only means that the batch is delivered again."""
        if mine := {TP(self._topic, p): o for p, o in offsets.items() if p in self._partitions}:
            # Faust has no public way to commit an offset of one's own choosing.
            commit = asyncio.create_task(self._app.consumer._commit(mine))  # type: ignore[attr-defined]
            # It lasts as long as an outage of the broker, which must not keep a worker from ending.
            while not (await asyncio.wait([commit], timeout=_LAG_SECONDS))[0]:
                if self._vitals.stopping.is_set() or self._app.crash_reason:
                    return

    async def _on_revoked(self, *_: object, **__: object) -> None:
        self._partitions = set()
        self._inbox.empty()

    async def _on_assigned(self, _: object, assigned: set[TP], **__: object) -> None:
        self._partitions = {part.partition for part in assigned}
        self._vitals.report("start", None)
        # It says why a group cannot be joined, but from here would log each try of an outage.
        logging.getLogger("aiokafka").setLevel(logging.CRITICAL)

    def _watch_lag(self) -> None:
        """Asks Kafka itself, since the consumer learns nothing new while the store holds it up."""
        while not self._vitals.stopping.wait(_LAG_SECONDS):
            try:
                unread = self._vitals.attempt("lag", self._delivery.unread)
            except UserError:
                self._vitals.lag = None
            else:
                self._vitals.lag = sum(len(unread.get(p, ())) for p in self._partitions)
                outside = self._app.rebalancing or "start" in self._vitals.troubles
                self._seconds_outside = self._seconds_outside + _LAG_SECONDS if outside else 0


def _faust_app(settings: KafkaSettings, folder: str) -> faust.App:
    credentials: Any = None
    if settings.sasl_password:
        credentials = faust.SASLCredentials(
            username=settings.sasl_username,
            password=settings.sasl_password.get_secret_value(),
            mechanism=settings.sasl_mechanism,
            ssl_context=settings.tls_context(),
        )
    elif settings.uses_tls:
        credentials = faust.SSLCredentials(settings.tls_context())
    return faust.App(
        settings.group,
        broker=[f"kafka://{address}" for address in settings.brokers.split(",")],
        broker_credentials=credentials,
        broker_client_id="claimwatch",
        broker_session_timeout=settings.session_seconds,
        broker_heartbeat_interval=min(settings.session_seconds / 4, 1),
        broker_request_timeout=max(90, 2 * settings.session_seconds),
        broker_max_poll_records=settings.batch_size,
        consumer_auto_offset_reset="earliest",
        stream_buffer_maxsize=settings.batch_size,
        stream_wait_empty=False,
        stream_recovery_delay=0,
        key_serializer="raw",
        value_serializer="raw",
        datadir=folder,
        table_standby_replicas=0,  # picks the plain round-robin assignor
        topic_allow_declare=False,
        topic_disable_leader=True,
        web_enabled=False,
    )
