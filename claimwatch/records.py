"""What a source yields: posts, removals and coverage, and the records that it could not use."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Literal


@dataclass(frozen=True, slots=True, kw_only=True)
class Post:
    """One post. Times carry a zone, and text is valid UTF-8. An unknown string is empty."""

    platform: str  # "x", "bluesky", "mastodon" or the source's own word
    # With the dataset and platform, the post's identity: the platform's id for its first version,
    # or a digest where the source's id cannot be trusted to be unique.
    key: str
    id: str  # as the source gave it, or the key if it gave none
    revision: int = 0  # how many edits came before this version; the highest is kept
    created_at: datetime
    observed_at: datetime | None = None  # when a live feed carried it; if set, it counts there
    text: str
    author: str = ""  # the handle, without "@"
    author_id: str = ""  # the platform's lasting id for the account
    url: str = ""
    is_repost: bool = False
    repost_of: str = ""
    reply_to: str = ""
    links: tuple[str, ...] = ()
    hashtags: tuple[str, ...] = ()  # lower case, without "#"
    likes: int | None = None
    reposts: int | None = None
    replies: int | None = None

    @property
    def counted_at(self) -> datetime:
        return self.observed_at or self.created_at


@dataclass(frozen=True, slots=True, kw_only=True)
class Removal:
    """A deleted post or a taken-down account. It holds for every dataset, now and later."""

    platform: str
    kind: Literal["post", "author"]
    target: str  # a post's key or id; an account's author_id or handle


@dataclass(frozen=True, slots=True, kw_only=True)
class Coverage:
    """A stretch of time in which a source was connected, or is known to have dropped posts."""

    source: str
    start: datetime
    end: datetime
    complete: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Marker(Coverage):
    """A copy of some coverage. Each of Kafka's partitions carries one behind its posts."""

    partition: int
    partitions: int
    previous_end: datetime  # of this stretch's last marker in the partition, or else the start


@dataclass(frozen=True, slots=True)
class Skipped:
    """A sound record that is not a post, such as a stall warning."""

    kind: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Rejected:
    """A record that could not be read."""

    file: str
    line: int
    reason: str
    raw: str


Event = Post | Removal | Coverage
Record = Event | Skipped | Rejected


def dataset_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise ValueError("use up to 64 letters, digits, dots, dashes and underscores")
    return name
