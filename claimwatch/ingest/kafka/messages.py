"""The format of a message: one event of one dataset, as versioned JSON.

Whatever `decode` lets through, the store can hold. A row that it refused would otherwise stop its
partition for ever, since a worker takes every refusal for an outage and tries again.
"""

from dataclasses import fields, replace
from datetime import datetime
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

from claimwatch.ingest.formats.values import MAX_TEXT_LENGTH, plausible
from claimwatch.records import Coverage, Event, Marker, Post, Removal, dataset_name

E = TypeVar("E", bound=Event)

MAX_MESSAGE_BYTES = 900_000  # leaves room for a dead letter's headers under a broker's 1 MiB
_MAX_NAME_LENGTH = 2_000  # names and ids are looked up in SQL, and a statement's size is limited
_LONG_FIELDS = ("text", "url")


class UnusableError(ValueError):
    """This message will never work as it is."""


class _Envelope(BaseModel):
    # Unknown fields are ignored, so that a field can be added without a new version.
    model_config = ConfigDict(strict=True)

    version: Literal[1]
    dataset: Annotated[str, AfterValidator(dataset_name)]
    post: Post | None = None
    removal: Removal | None = None
    coverage: Coverage | None = None
    marker: Marker | None = None


def key_of(event: Event) -> bytes:
    """A post, its edits and its deletion share a key, and so a partition and an order."""
    match event:
        case Post():
            return f"{event.platform}:{event.key}".encode()
        case Removal():
            return f"{event.platform}:{event.target}".encode()
        case Coverage():
            return event.source.encode()


def encode(dataset: str, event: Event) -> bytes:
    """Raises UnusableError for anything that `decode` would refuse."""
    envelope = {"version": 1, "dataset": dataset, type(event).__name__.lower(): event}
    try:
        value = _Envelope.model_validate(envelope).model_dump_json(exclude_defaults=True).encode()
    except ValueError as error:
        raise UnusableError(f"it cannot be written as JSON: {error}") from None
    decode(value)
    return value


def decode(value: bytes | None) -> tuple[str, Event]:
    """The dataset and the event, with its times in UTC."""
    if len(value or b"") > MAX_MESSAGE_BYTES:
        raise UnusableError(f"the message is larger than {MAX_MESSAGE_BYTES:,} bytes")
    try:
        envelope = _Envelope.model_validate_json(value or b"")
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"])) or "message"
        raise UnusableError(f"{where}: {fault['msg']}") from None
    events = [value for _, value in envelope if isinstance(value, Event)]
    if len(events) != 1:
        raise UnusableError("message: it needs exactly one of post, removal, coverage and marker")
    event = _storable(events[0])
    match event:
        case Post(key="") | Removal(target=""):
            raise UnusableError("key or target: it is empty")
        case Coverage() if event.end < event.start:
            raise UnusableError("end: it is before the start")
        case Marker() if event.partition >= event.partitions:
            raise UnusableError("partition: it is not below partitions")
    return envelope.dataset, event


def _storable(event: E) -> E:
    """Checks go by type, so that a field added to a record is covered too."""
    times = {}
    for field in fields(event):
        name, value = field.name, getattr(event, field.name)
        if isinstance(value, str):
            longest = MAX_TEXT_LENGTH if name in _LONG_FIELDS else _MAX_NAME_LENGTH
            if len(value) > longest:
                raise UnusableError(f"{name}: it is longer than {longest:,} characters")
        elif isinstance(value, int):
            if not 0 <= value < 2 ** (16 if name == "revision" else 63):
                raise UnusableError(f"{name}: it is negative or too large")
        elif isinstance(value, datetime):
            if value.tzinfo is None:
                raise UnusableError(f"{name}: it has no time zone")
            try:
                times[name] = plausible(value)
            except ValueError as error:
                raise UnusableError(f"{name}: {error}") from None
    return replace(event, **times)  # type: ignore[arg-type]
