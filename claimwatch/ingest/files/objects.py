"""Which format an object is in. One that no format knows is read as a row, by its field names."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import chain
from typing import Any, Protocol

from claimwatch.ingest.files.options import ReadOptions
from claimwatch.ingest.files.tables import Item
from claimwatch.ingest.formats import (
    bluesky,
    mastodon,
    snscrape,
    x_compliance,
    x_graphql,
    x_v1,
    x_v2,
)
from claimwatch.ingest.formats.columns import Ambiguous, NoPosts, find_columns
from claimwatch.ingest.formats.table import Row
from claimwatch.ingest.formats.values import Json, rejection
from claimwatch.records import Post, Record, Rejected, Skipped


class Format(Protocol):
    NAME: str

    def recognises(self, record: Json, /) -> bool: ...

    def records(self, record: Json, /) -> Iterator[Record]: ...


FORMATS: tuple[Format, ...] = (x_v1, snscrape, bluesky, mastodon, x_graphql, x_v2, x_compliance)

# Fields under which an API or a collector puts its posts.
_WRAPPERS = ("data", "statuses", "tweets", "posts", "feed", "records", "results", "items")


class Objects:
    """Maps the objects of one file, and remembers the formats that it met."""

    def __init__(self, options: ReadOptions, formats: set[str]) -> None:
        self._formats = formats
        self._text_only = options.text_only
        self._known = () if options.text_column else FORMATS
        self._columns = lru_cache(maxsize=256)(
            partial(find_columns, chosen=options.chosen, needs_time=not options.text_only)
        )

    def items(self, objects: Iterable[tuple[int, Json | Rejected]]) -> Iterator[tuple[int, Item]]:
        latest = None
        for line, value in objects:
            for item in (value,) if isinstance(value, Rejected) else self._items(value):
                if isinstance(item, Post):
                    latest = item.created_at
                elif latest and item == x_v1.UNTIMED_LIMIT:
                    item = x_v1.dropped_before(latest)
                yield line, item

    def _items(self, record: Any) -> Iterator[Item]:
        if not isinstance(record, dict):
            yield rejection(ValueError("not a JSON object"), record)
            return
        if rows := _frame_rows(record):
            yield from chain.from_iterable(map(self._items, rows))
            return
        if known := next((each for each in self._known if each.recognises(record)), None):
            found = list(known.records(record))
            # A tweet that lacks a time or an id still has a text to label.
            if not (self._text_only and "text" in record and isinstance(found[0], Rejected)):
                self._formats.add(known.NAME)
                yield from found
                return
        wrapped = next(
            (record[n] for n in _WRAPPERS if isinstance(record.get(n), dict | list)), None
        )
        # A page's own "message" and "timestamp" must not pass for a post in place of its posts.
        if not isinstance(wrapped, list) or "text" in record or not _all_objects(wrapped):
            fields = dict(_flattened(record))
            try:
                yield Row(self._columns(tuple(fields)), list(fields.values()))
                return
            except Ambiguous as error:
                error.record = record
                yield error
                return
            except NoPosts as error:
                if wrapped is None:
                    yield rejection(error, record)
                    return
        if not wrapped:
            yield Skipped("empty page")
        for each in wrapped if isinstance(wrapped, list) else filter(None, [wrapped]):
            yield from self._items(each)


def _frame_rows(record: Json) -> list[Json]:
    """The rows of a data frame that pandas has saved by column or by index, else none."""
    parts = list(record.values())
    if not _all_objects(parts):
        return []
    if all(map(str.isdigit, record)):
        return parts
    index = parts[0].keys()
    if all(map(str.isdigit, index)) and all(part.keys() == index for part in parts):
        return [{name: column[row] for name, column in record.items()} for row in index]
    return []


def _all_objects(values: list[object]) -> bool:
    return bool(values) and all(isinstance(value, dict) for value in values)


def _flattened(record: Json, prefix: str = "") -> Iterator[tuple[str, object]]:
    """Nested fields under dotted names, such as "user.screen_name"."""
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value
