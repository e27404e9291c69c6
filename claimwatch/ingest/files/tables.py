"""What delimited text and workbooks share: a header to find, and rows that are not posts."""

from collections.abc import Iterable, Sequence
from typing import Any

from claimwatch.ingest.files.options import ReadOptions
from claimwatch.ingest.formats.columns import Ambiguous, Columns, familiarity, find_columns
from claimwatch.ingest.formats.table import Row
from claimwatch.records import Record, Skipped

# A row is mapped only once the whole file has been checked for ways to misread it.
Item = Row | Record | Ambiguous

HEADER_WITHIN = 50  # rows


def find_header(rows: Iterable[Sequence[Any]], options: ReadOptions) -> tuple[int, Columns]:
    """The place of the row that looks most like a header, and its columns."""
    place, best = 0, (-1, False)
    names: list[str] = []
    for number, row in enumerate(rows):
        cells = [str(cell).strip().lstrip("\ufeff") for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        known = familiarity(cells, options.chosen) if cells else -1
        score = known, known > 0 and len(cells) > 1
        # A title is narrower than the header below it. A row of data that says "post" is not.
        if score > best and (best[0] <= 0 or len(cells) > len(names)):
            place, best, names = number, score, cells
    return place, find_columns(names, options.chosen, needs_time=not options.text_only)


def row_item(cells: Sequence[Any], columns: Columns, options: ReadOptions) -> Item | None:
    """A row as wide as its header, or None for a blank one."""
    position = columns.roles["text"][0]
    text = cells[position]
    if text == columns.names[position] and len(cells) > 1 and tuple(cells[1:]) == columns.names[1:]:
        return Skipped("repeated header")
    # With only a text column, a blank row is an empty text that must keep its place.
    if not str(text).strip() and is_blank(cells) and not (options.text_only and len(cells) == 1):
        return None
    return Row(columns, cells)


def is_blank(cells: Sequence[Any]) -> bool:
    return not any(str(cell).strip(" \t\r\0\x1a\xa0") for cell in cells)
