"""Pages of posts as the bytes of a file, in flat memory. Post text stays text in every format."""

import csv
import io
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from claimwatch.analytics.posts import COLUMNS
from claimwatch.dashboards import workbook
from claimwatch.times import date_text

Pages = Iterable[list[dict[str, Any]]]

# Some spreadsheets take the full-width signs for the plain ones.
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r]")
_ARROW_TYPES = {
    str: pa.string(),
    float: pa.float64(),
    bool: pa.bool_(),
    int: pa.int64(),
    datetime: pa.timestamp("ms", "UTC"),
    list: pa.list_(pa.string()),
}
SCHEMA = pa.schema({name: _ARROW_TYPES[kind] for name, kind in COLUMNS.items()})


def csv_bytes(columns: Collection[str], rows: Iterable[Mapping[str, Any]]) -> bytes:
    """A whole small table, with the same care as an export."""
    return b"".join(_csv(columns, [rows]))


def _csv(columns: Collection[str], pages: Iterable[Iterable[Mapping[str, Any]]]) -> Iterator[bytes]:
    yield _csv_lines([columns]).encode("utf-8-sig")  # the mark tells Excel that this is UTF-8
    for page in pages:
        yield _csv_lines([_csv_cell(row[name]) for name in columns] for row in page).encode()


def _csv_lines(rows: Iterable[Iterable[object]]) -> str:
    csv.writer(lines := io.StringIO()).writerows(rows)
    return lines.getvalue()


def _csv_cell(value: object) -> object:
    if isinstance(value, list):
        value = " ".join(value)
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    if isinstance(value, bool):
        return "true" if value else "false"
    return date_text(value) if isinstance(value, datetime) else value


def _json_lines(pages: Pages, _: Path) -> Iterator[bytes]:
    encode = json.JSONEncoder(default=date_text).encode
    for page in pages:
        yield "".join(f"{encode(post)}\n" for post in page).encode()


def _parquet(pages: Pages, _: Path) -> Iterator[bytes]:
    sink = io.BytesIO()  # the writer counts its own offsets, so this can be emptied as it goes
    with pq.ParquetWriter(sink, SCHEMA) as writer:
        for page in pages:
            writer.write_table(pa.Table.from_pylist(page, SCHEMA))
            yield sink.getvalue()
            sink.seek(0)
            sink.truncate()
    yield sink.getvalue()


@dataclass(frozen=True)
class Format:
    media_type: str
    # Takes the pages, and a folder in which a workbook can be put together.
    chunks: Callable[[Pages, Path], Iterator[bytes]]


FORMATS = {
    "csv": Format("text/csv; charset=utf-8", lambda pages, _: _csv(COLUMNS, pages)),
    "xlsx": Format(
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", workbook.chunks
    ),
    "jsonl": Format("application/x-ndjson", _json_lines),
    "parquet": Format("application/vnd.apache.parquet", _parquet),
}
