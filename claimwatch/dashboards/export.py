"""Write pages of posts to a file, in flat memory. Post text stays text in every format."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from claimwatch.analytics.posts import COLUMNS
from claimwatch.times import date_text

Pages = Iterable[list[dict[str, Any]]]

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_ROWS_A_SHEET = 1_048_575  # Excel's limit, less the header
_ARROW_TYPES = {
    str: pa.string(),
    float: pa.float64(),
    bool: pa.bool_(),
    int: pa.int64(),
    datetime: pa.timestamp("ms", "UTC"),
    list: pa.list_(pa.string()),
}


def _cell(value: object) -> object:
    if isinstance(value, list):
        return " ".join(value)
    return date_text(value) if isinstance(value, datetime) else value


def _write_json_lines(pages: Pages, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for page in pages:
            file.writelines(json.dumps(post, default=date_text) + "\n" for post in page)


def _write_csv(pages: Pages, path: Path) -> None:
    """A spreadsheet would run a cell that starts like a formula, so it gets a leading quote."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for page in pages:
            writer.writerows(
                [
                    f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
                    for cell in map(_cell, post.values())
                ]
                for post in page
            )


def _write_parquet(pages: Pages, path: Path) -> None:
    schema = pa.schema({name: _ARROW_TYPES[kind] for name, kind in COLUMNS.items()})
    with pq.ParquetWriter(path, schema) as writer:
        for page in pages:
            writer.write_table(pa.Table.from_pylist(page, schema))


@contextmanager
def _workbook(path: Path) -> Iterator[Any]:
    options = {"constant_memory": True, "use_zip64": True, "tmpdir": path.parent}
    book = xlsxwriter.Workbook(path, options)
    yield book
    try:
        book.close()
    except FileCreateError as error:
        raise OSError(str(error)) from error


def _write_excel(pages: Pages, path: Path) -> None:
    with _workbook(path) as book:
        for number, post in enumerate(post for page in pages for post in page):
            row = number % _ROWS_A_SHEET + 1
            if row == 1:
                sheet = book.add_worksheet()
                sheet.write_row(0, 0, COLUMNS)
            for column, cell in enumerate(map(_cell, post.values())):
                # `write` would take some strings for formulas or links.
                (sheet.write_string if isinstance(cell, str) else sheet.write)(row, column, cell)


WRITERS: dict[str, Callable[[Pages, Path], None]] = {
    ".csv": _write_csv,
    ".jsonl": _write_json_lines,
    ".parquet": _write_parquet,
    ".xlsx": _write_excel,
}
