"""Posts as an Excel workbook, in flat memory.

XlsxWriter makes every part but the rows, which it would take several times as long to write.
"""

import io
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from claimwatch.analytics.posts import COLUMNS

_ROWS_A_SHEET = 1_048_575  # Excel's limit, less the header
_BYTES_A_SHEET = 2_000_000_000  # more would need ZIP64, which not every spreadsheet reads
_LONGEST_TEXT = 32_767  # in UTF-16
_BYTES_A_CHUNK = 1 << 20
_DAY_ZERO, _DAY = datetime(1899, 12, 30, tzinfo=UTC), timedelta(days=1)
_WIDTHS = {"id": 22, "created_at": 20, "observed_at": 20, "author": 18, "text": 80}
_LETTERS = {name: xl_col_to_name(column) for column, name in enumerate(COLUMNS)}
_SHEET = "xl/worksheets/sheet{}.xml"
_TIME_STYLE = 1  # styles are numbered as they are first used
# What XML cannot hold is written as _x001B_, so a text that looks like that is escaped too.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_SPECIAL = re.compile(r"[\x00-\x1f\ufffe\uffff&<>_]")


def chunks(pages: Iterable[list[dict[str, Any]]], scratch: Path) -> Iterator[bytes]:
    """The file is put together in `scratch`, and until it is whole its chunks are empty."""
    with TemporaryFile(dir=scratch) as file:
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as book, ExitStack() as latest:
            sheet, rows, size = _next_sheet(book, latest), 0, 0
            for page in pages:
                for post in page:
                    if rows == _ROWS_A_SHEET or size > _BYTES_A_SHEET:
                        sheet, rows, size = _next_sheet(book, latest), 0, 0
                    rows += 1
                    size += sheet.write(_row(str(rows + 1), post).encode())
                yield b""
            latest.close()
            written, empty = book.namelist(), _empty_book(len(book.namelist()))
            for name in empty.namelist():
                if name not in written:
                    book.writestr(name, empty.read(name))
        file.seek(0)
        yield from iter(lambda: file.read(_BYTES_A_CHUNK), b"")


def _empty_book(sheets: int) -> ZipFile:
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        time = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        for _ in range(sheets):
            sheet = book.add_worksheet()
            for column, (name, kind) in enumerate(COLUMNS.items()):
                style = time if kind is datetime else None
                sheet.set_column(column, column, _WIDTHS.get(name, 13), style)
            sheet.write_row(0, 0, COLUMNS, book.add_format({"bold": True}))
            sheet.freeze_panes(1, 0)
    return ZipFile(file)


def _next_sheet(book: ZipFile, latest: ExitStack) -> IO[bytes]:
    """Open after its header row. Closing `latest` ends it."""
    latest.close()
    name = _SHEET.format(number := len(book.namelist()) + 1)
    empty = re.sub(rb"<dimension [^>]*>", b"", _empty_book(number).read(name))
    head, end, tail = empty.partition(b"</sheetData>")
    sheet = latest.enter_context(book.open(name, "w"))
    latest.callback(sheet.write, end + tail)
    sheet.write(head)
    return sheet


def _row(number: str, post: Mapping[str, Any]) -> str:
    cells = [
        f'<c r="{letter}{number}"{_content(value)}</c>'
        for name, letter in _LETTERS.items()
        if (value := post[name]) is not None and value != []
    ]
    return f'<row r="{number}">{"".join(cells)}</row>'


def _content(value: object) -> str:
    if isinstance(value, list):
        value = " ".join(value)
    if isinstance(value, str):
        return f' t="inlineStr"><is><t xml:space="preserve">{_text(value)}</t></is>'
    if isinstance(value, bool):
        return f' t="b"><v>{value:d}</v>'
    if isinstance(value, datetime):
        return f' s="{_TIME_STYLE}"><v>{(value - _DAY_ZERO) / _DAY}</v>'
    return f"><v>{value}</v>"


def _text(text: str) -> str:
    if 2 * len(text) > _LONGEST_TEXT:
        text = text.encode("utf-16-le")[: 2 * _LONGEST_TEXT].decode("utf-16-le", "ignore")
    if not _SPECIAL.search(text):
        return text
    return escape(_UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text), {"\r": "&#13;"})
