"""Messages that could not be used: set aside with their reasons, listed and sent again."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from claimwatch.ingest.kafka.messages import MAX_MESSAGE_BYTES
from claimwatch.ingest.kafka.topics import Message, Outgoing, Topics

_HEADER = "claimwatch"
_KEY_BYTES = 20_000
_REASON_LENGTH = 500


@dataclass(frozen=True, kw_only=True)
class DeadLetter:
    reason: str
    failed_at: str
    partition: int  # where the original is, for as long as the main topic keeps it
    offset: int
    size: int
    key: bytes | None
    value: bytes

    @property
    def is_whole(self) -> bool:
        return len(self.value) == self.size


def set_aside(topics: Topics, failures: Sequence[tuple[Message, str]]) -> None:
    """Return once Kafka has them. One that is over the size limit is kept only up to it."""
    if failures:
        topics.send(topics.settings.dead_letter_topic, [_letter(*failure) for failure in failures])


def waiting(topics: Topics) -> Iterator[DeadLetter]:
    """Those that have not been sent again, oldest first."""
    return _letters(topics, topics.unread(topics.settings.dead_letter_topic, _group(topics)))


def resend(topics: Topics) -> tuple[int, int]:
    """Put the waiting ones back in the main topic. Returns how many went, and how many could not.

    One that fails again becomes a new dead letter. One that was cut short only leaves the list.
    """
    settings = topics.settings
    unread = topics.unread(settings.dead_letter_topic, _group(topics))
    sent = too_large = 0
    for letter in _letters(topics, unread):
        if letter.is_whole:
            topics.send(settings.topic, [Outgoing(letter.key, letter.value)])
            sent += 1
        else:
            too_large += 1
    ends = {partition: offsets.stop for partition, offsets in unread.items()}
    topics.commit(settings.dead_letter_topic, _group(topics), ends)
    return sent, too_large


def _group(topics: Topics) -> str:
    return f"{topics.settings.group}-dead-letters"


def _letter(message: Message, reason: str) -> Outgoing:
    value = message.value or b""
    about = {
        "reason": reason[:_REASON_LENGTH],
        "failed_at": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "partition": message.partition,
        "offset": message.offset,
        "size": len(value),
    }
    key = message.key and message.key[:_KEY_BYTES]
    return Outgoing(key, value[:MAX_MESSAGE_BYTES], [(_HEADER, json.dumps(about).encode())])


def _letters(topics: Topics, unread: dict[int, range]) -> Iterator[DeadLetter]:
    seen = set()  # a batch that is delivered twice sets its failures aside twice
    for partition, offsets in unread.items():
        for message in topics.read(topics.settings.dead_letter_topic, partition, offsets):
            if about := dict(message.headers).get(_HEADER):
                letter = DeadLetter(
                    **json.loads(about), key=message.key, value=message.value or b""
                )
                if (letter.partition, letter.offset) not in seen:
                    seen.add((letter.partition, letter.offset))
                    yield letter
