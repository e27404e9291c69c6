"""What the loop needs of a network."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Protocol

from pydantic import AwareDatetime, SecretStr

from claimwatch.records import Record, Skipped

LARGEST_MESSAGE = 5_000_000  # bytes
# People import years of old posts in minutes. Counted on arrival they would make a false spike,
# and counted on their own dates they would make days that nobody watched.
BACKDATED_AFTER = timedelta(days=1)
BACKDATED = Skipped("backdated")


@dataclass(frozen=True, kw_only=True)
class Cursor:
    """How far a feed has been read."""

    time: AwareDatetime
    sequence: int = 0  # Bluesky's last event
    newest: dict[str, str] = field(default_factory=dict)  # Mastodon's last id under each hashtag
    to_recheck: list[str] = field(default_factory=list)  # Mastodon's ids, next to check first


@dataclass(frozen=True)
class Step:
    """What was just read. `cursor` is true once these records and all before them are stored."""

    records: Sequence[Record] = ()
    cursor: Cursor | None = None
    note: str = ""


@dataclass(frozen=True)
class Backoff:
    first: float
    longest: float
    doubles: bool = True

    def seconds(self, failures: int) -> float:
        factor = 1 << min(failures - 1, 20) if self.doubles else failures
        return min(self.first * factor, self.longest)


class Dropped(Exception):
    """The connection failed, and another may work. What will never work is a `UserError`."""

    def __init__(self, reason: str, backoff: Backoff, *, asked_wait: float = 0) -> None:
        super().__init__(reason)
        self.backoff = backoff
        self.asked_wait = asked_wait  # the service's own, in seconds


class Feed(Protocol):
    network: str
    url: str
    token: SecretStr | None

    def read(self, cursor: Cursor | None) -> Iterator[Step]:
        """One connection, which blocks and ends only by raising."""


def clock(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S} UTC"
