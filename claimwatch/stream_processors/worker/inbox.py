"""Cuts a stream of messages into batches, by size or time."""

import asyncio
import time
from contextlib import suppress

from claimwatch.ingest.kafka.topics import Message

_MAX_BYTES = 16 * 2**20


class Inbox:
    """Holds at most one batch, which fills while the one before it is being stored.

    Time runs from a batch's first message, so one that came during the last batch waits no longer.
    """

    def __init__(self, size: int, seconds: float) -> None:
        self._size, self._seconds = size, seconds
        self._messages: list[Message] = []
        self._bytes = 0
        self._due = 0.0
        self._begun, self._full, self._has_room = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self._has_room.set()

    async def room(self) -> None:
        await self._has_room.wait()

    def add(self, message: Message) -> None:
        if not self._messages:
            self._due = time.monotonic() + self._seconds
            self._begun.set()
        self._messages.append(message)
        self._bytes += len(message.value or b"")
        if len(self._messages) >= self._size or self._bytes >= _MAX_BYTES:
            self._has_room.clear()
            self._full.set()

    async def take(self, patience: float) -> list[Message]:
        """The next batch, or none if no message comes in `patience` seconds."""
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                await self._begun.wait()
            async with asyncio.timeout(self._due - time.monotonic()):
                await self._full.wait()
        return self.empty()

    def empty(self) -> list[Message]:
        batch, self._messages, self._bytes = self._messages, [], 0
        self._begun.clear()
        self._full.clear()
        self._has_room.set()
        return batch
