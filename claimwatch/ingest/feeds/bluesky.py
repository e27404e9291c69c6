"""Bluesky, through Jetstream version 2.

atproto's JetstreamClient is not used. It reconnects without a word and drops the frames that it
cannot parse, so neither an outage nor a loss could be reported. It also takes seconds to import.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from http import HTTPStatus

from pydantic import SecretStr
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect
from websockets.typing import Subprotocol

from claimwatch.errors import UserError
from claimwatch.ingest.feeds import feed
from claimwatch.ingest.feeds.feed import Backoff, Cursor, Dropped, Step, clock
from claimwatch.ingest.feeds.search_terms import SearchTerms
from claimwatch.ingest.feeds.settings import FeedSettings, server_url
from claimwatch.ingest.formats import bluesky, values
from claimwatch.ingest.formats.times import moment
from claimwatch.records import Coverage, Post, Record, Skipped

_METHOD = "/xrpc/network.bsky.jetstream.subscribeEvents"
_FILTER = "collections=app.bsky.feed.post&kinds=commit&kinds=account"
_BACKOFF = Backoff(1, 64)
_WORTH_RETRYING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
# The network makes dozens of posts a second, so a longer jump in event times is a hole.
_LONGEST_LULL = timedelta(minutes=5)
_WITNESSES = 10  # events in a row that must agree on such a jump


class Bluesky:
    network = "bluesky"
    token: SecretStr | None = None

    def __init__(self, settings: FeedSettings, terms: SearchTerms, server: str | None) -> None:
        url = server_url(server or settings.bluesky_url, "ws")
        self.url = url.removesuffix(_METHOD).removesuffix("/xrpc")
        self._terms = terms
        self._source = f"{self.network}:{terms.digest()}"
        self._silence = settings.feed_silence_seconds

    def read(self, cursor: Cursor | None) -> Iterator[Step]:
        try:
            try:
                yield from self._subscribe(cursor, cursor.sequence if cursor else None)
            except InvalidStatus as refusal:
                if not (cursor and b"CursorTooOld" in refusal.response.body):
                    raise
                # An old sequence number is refused, but an old time moves up to the oldest event.
                yield Step(note="the cursor has expired; resuming from the oldest event on offer.")
                yield from self._subscribe(cursor, int(cursor.time.timestamp() * 1e6))
        except InvalidStatus as refusal:
            reply = refusal.response
            reason = f"HTTP {reply.status_code} {reply.body.decode(errors='replace')}".strip()
            if 400 <= reply.status_code < 500 and reply.status_code not in _WORTH_RETRYING:
                raise UserError(
                    f"{self.url} refused the subscription. It must be a Jetstream server of "
                    f"version 2. It said: {reason}"
                ) from None
            asked = filter(str.isdecimal, reply.headers.get_all("Retry-After"))
            wait = max(map(float, asked), default=0)
            raise Dropped(reason, _BACKOFF, asked_wait=wait) from None
        except TimeoutError:
            raise Dropped(f"silent for {self._silence:g} s", _BACKOFF) from None
        except (WebSocketException, OSError) as error:
            raise Dropped(str(error), _BACKOFF) from None

    def _subscribe(self, cursor: Cursor | None, position: int | None) -> Iterator[Step]:
        with connect(
            f"{self.url}{_METHOD}?{_FILTER}" + (f"&cursor={position}" if position else ""),
            subprotocols=[Subprotocol("xrpc.v1.json")],
            open_timeout=self._silence,
            close_timeout=1,
            ping_interval=None,  # a pong waits behind the backlog, and proves less than an event
            max_size=feed.LARGEST_MESSAGE,
        ) as socket:
            resumed = f", resuming from {clock(cursor.time)}" if cursor else ""
            yield Step(note=f"connected to {self.url}{resumed}.")
            yield from self._steps(socket, cursor.time if cursor else None, position)

    def _steps(
        self, socket: ClientConnection, end: datetime | None, position: int | None
    ) -> Iterator[Step]:
        """`end` is how far the stream has come. An operator's import can give an event any time."""
        start = end
        waiting: list[tuple[values.Json, datetime]] = []
        while True:
            frame = socket.recv(self._silence)
            try:
                message = json.loads(frame)
                if message["$type"] == "error":
                    raise Dropped(f"the server sent {message.get('error')}", _BACKOFF)
                event = message["payload"]
                if "seq" not in event:
                    yield Step([Skipped("notices")])
                    continue
                sequence, seen = int(event["seq"]), _time_of(event, end)
            except (*values.MISSHAPEN, RecursionError) as error:
                yield Step([values.rejection(error, "")])
                continue
            if sequence == position:  # the cursor is inclusive
                continue
            waiting.append((message, seen))
            note = ""
            if start is None or end is None:
                start = end = seen
            elif seen - end > _LONGEST_LULL:
                if len(waiting) < _WITNESSES:
                    continue
                start = min(at for _, at in waiting)
                note = f"nothing from {clock(end)} to {clock(start)}, which is a gap."
                end = start
            end = max(end, *(at for _, at in waiting if at - end <= _LONGEST_LULL))
            records: list[Record] = []
            for message, at in waiting:
                message["payload"]["time"] = min(at, end)
                records += (self._sifted(record, end) for record in bluesky.records(message))
            waiting.clear()
            records.append(Coverage(source=self._source, start=start, end=end, complete=True))
            yield Step(records, Cursor(time=end, sequence=sequence), note)

    def _sifted(self, record: Record, now: datetime) -> Record:
        if isinstance(record, Skipped):
            return Skipped("other events")
        if not isinstance(record, Post):
            return record
        if not self._terms.match(record):
            return Skipped("on other subjects")
        if now - record.created_at > feed.BACKDATED_AFTER:
            return feed.BACKDATED
        # An edit stays in the hour of the post that it changes.
        return replace(record, observed_at=record.created_at) if record.revision else record


def _time_of(event: values.Json, end: datetime | None) -> datetime:
    """This machine's clock may be wrong too, so it only limits a time that breaks with the rest."""
    claimed = datetime.fromisoformat(event["time"])
    follows_on = end and claimed - end <= _LONGEST_LULL
    return moment(claimed if follows_on else min(claimed, datetime.now(UTC)))
