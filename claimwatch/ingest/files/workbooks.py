"""Excel and OpenDocument workbooks: every sheet that has posts."""

import re
import zipfile
from collections.abc import Iterator
from functools import partial
from io import BufferedIOBase
from itertools import chain, islice

from claimwatch.ingest.files.options import ReadOptions
from claimwatch.ingest.files.tables import HEADER_WITHIN, Item, find_header, row_item
from claimwatch.ingest.formats.columns import NoPosts

MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# A sheet is held whole, as a rectangle of 32 bytes a cell, and running out of memory aborts Python.
MAX_UNPACKED = 10**9
MAX_CELLS = 50_000_000

_FILLED_CELL = re.compile(rb'<(?:\w{1,9}:)?c r="([A-Z]{1,3})([0-9]{1,9})"[^<>/]{0,200}>')


def workbook(
    stream: BufferedIOBase, options: ReadOptions, notes: list[str]
) -> Iterator[tuple[int, Item]]:
    from python_calamine import CalamineError, CalamineWorkbook

    passed_over: dict[str, NoPosts] = {}
    found = False
    _check_size(stream)
    try:
        book = CalamineWorkbook.from_filelike(stream)
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            if not sheet.height:
                continue
            rows = sheet.iter_rows()
            head = list(islice(rows, HEADER_WITHIN))
            try:
                place, columns = find_header(head, options)
            except NoPosts as error:
                passed_over[name] = error
                continue
            found = True
            for number, cells in enumerate(chain(head[place + 1 :], rows), place + 2):
                if item := row_item(cells[: len(columns.names)], columns, options):
                    yield number, item
    except CalamineError as error:
        raise NoPosts(f"the workbook cannot be opened ({error})") from None
    if passed_over and not found:
        raise next(iter(passed_over.values()))
    notes += [f"sheet {name!r} was left out: {why}" for name, why in passed_over.items()]


def _check_size(stream: BufferedIOBase) -> None:
    if stream.read(4) == MAGIC[0]:
        with zipfile.ZipFile(stream) as book:
            if sum(part.file_size for part in book.infolist()) > MAX_UNPACKED:
                raise NoPosts(
                    f"the workbook unpacks to over {MAX_UNPACKED:,} bytes; save it as CSV"
                )
            if any(_cells(book, name) > MAX_CELLS for name in book.namelist() if "sheets/" in name):
                raise NoPosts(
                    f"a sheet spans over {MAX_CELLS:,} cells; delete any stray cell far from the "
                    "table, or save it as CSV"
                )
    stream.seek(0)


def _cells(book: zipfile.ZipFile, sheet: str) -> int:
    """Rows times columns. The sheet's own `dimension` also counts cells with only a style."""
    letters: set[bytes] = set()
    height, tail = 0, b""
    with book.open(sheet) as xml:
        for piece in iter(partial(xml.read, 1 << 20), b""):
            found = _FILLED_CELL.findall(tail + piece)
            letters.update(column for column, _ in found)
            height = max(height, max((int(row) for _, row in found), default=0))
            tail = piece[-256:]
    widths = (sum((c - 64) * 26**i for i, c in enumerate(reversed(name))) for name in letters)
    return height * max(widths, default=0)
