"""Which format an object is in. One that no format knows is read as a row, by its field names."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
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


FORMATS: tuple[Format, ...] = (x_v1, snscrape, bluesky, mastodon, x_v2, x_graphql, x_compliance)

# Fields under which an API or a collector puts its posts.
_WRAPPERS = ("data", "statuses", "tweets", "posts", "feed", "records", "results", "items")


class Objects:
    """Maps the objects of one file, and remembers the formats that it met."""

    def __init__(self, options: ReadOptions, formats: set[str]) -> None:
        self._formats = formats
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
        for known in self._known:
            if known.recognises(record):
                self._formats.add(known.NAME)
                yield from known.records(record)
                return
        fields = dict(_flattened(record))
        try:
            yield Row(self._columns(tuple(fields)), list(fields.values()))
        except Ambiguous as error:
            yield error
        except NoPosts as error:
            inner = next(
                (record[n] for n in _WRAPPERS if isinstance(record.get(n), dict | list)), None
            )
            if inner is None:
                yield rejection(error, record)
            elif not inner:
                yield Skipped("empty page")
            else:
                for each in inner if isinstance(inner, list) else [inner]:
                    yield from self._items(each)


def _flattened(record: Json, prefix: str = "") -> Iterator[tuple[str, object]]:
    """Nested fields under dotted names, such as "user.screen_name"."""
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value
