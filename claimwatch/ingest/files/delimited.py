"""CSV and TSV, read so that a broken row costs only itself."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from claimwatch.ingest.files.options import ReadOptions
from claimwatch.ingest.files.tables import HEADER_WITHIN, Item, find_header, is_blank, row_item
from claimwatch.ingest.files.text import Text
from claimwatch.ingest.formats.columns import OMM, Columns, familiarity
from claimwatch.ingest.formats.table import Row
from claimwatch.ingest.formats.values import rejection

MAX_ROW_LENGTH = 2**20
MAX_ROW_LINES = 2000

_TOO_LONG = f"the row is longer than {MAX_ROW_LENGTH:,} characters"
_PLAIN_TEXT = Columns(("text",), {"text": (0,)}, tool="plain text")


def delimited(text: Text, suffix: str, options: ReadOptions) -> Iterator[tuple[int, Item]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_LENGTH))
    lines = text.lines(MAX_ROW_LENGTH)
    head = list(islice(lines, HEADER_WITHIN))
    if not head:
        return
    is_table = not options.text_only or options.chosen or suffix in (".csv", ".tsv")
    if not is_table and not _is_header(_cells(head[0])):
        for number, line in enumerate(chain(head, lines), 1):
            yield number, Row(_PLAIN_TEXT, [line])
        return
    place, columns = find_header(map(_cells, head), options)
    if _has_row_names(*head[place : place + 2]):
        columns = find_header([("", *columns.names)], options)[1]
    rows = _Rows(chain(head[place + 1 :], lines), place + 1, head[place], columns)
    for number, cells in rows:
        item = row_item(cells, columns, options) if isinstance(cells, list) else cells
        if item:
            yield number, item


def _is_header(cells: list[str]) -> bool:
    """Whether a first line is a header, and not a sentence with "text" or "post" in a list."""
    return familiarity(cells, {}) > 0 and all(len(cell.split()) <= 3 for cell in cells)


def _has_row_names(header: str, row: str = "") -> bool:
    """R's write.table numbers the rows, and gives that column no heading."""
    return row.startswith('"1"') and len(_cells(row, _delimiter(header))) == len(_cells(header)) + 1


def _delimiter(header: str) -> str:
    # csv.Sniffer needs many rows alike, and takes any comma in a column's name for the separator.
    return max(",\t;|", key=lambda delimiter: len(_cells(header, delimiter)))


def _cells(line: str, delimiter: str = "") -> list[str]:
    line = line.replace("\r", "")[:100_000]
    reader = csv.reader([line], delimiter=delimiter or _delimiter(line), skipinitialspace=True)
    return next(reader, [])


class _Rows:
    """Yields (line, cells). Lines taken by a quote that proves unclosed are read again."""

    def __init__(self, lines: Iterator[str], line: int, header: str, columns: Columns) -> None:
        self._lines, self._line, self._delimiter = lines, line, _delimiter(header)
        self._again: deque[str] = deque()
        # Nearly every row is one line, and a reader costs more to make than a row to read.
        self._one_line: list[str] = []
        self._line_reader = self._reader(iter(self._one_line.pop, None), strict=True)
        self._width = len(columns.names)
        roles = columns.roles
        self._anchor = (roles.get("time") or roles.get("id") or (None,))[0]
        # The OMM export quotes nothing, unless pandas has saved it again, with an index.
        self._bare = columns.tool == OMM and header.startswith("id\t")
        self._likes = roles.get("likes", (self._width,))[0]

    def __iter__(self) -> Iterator[tuple[int, list[str] | Item]]:
        while (line := self._next()) is not None:
            self._line += 1
            number = self._line
            try:
                yield number, self._row(line)
            except ValueError as error:
                yield number, rejection(error, line)

    def _next(self) -> str | None:
        return self._again.popleft() if self._again else next(self._lines, None)

    def _row(self, line: str) -> list[str]:
        if len(line) > MAX_ROW_LENGTH:
            raise ValueError(_TOO_LONG)
        if self._bare:
            return self._fitted(self._sound_start(self._split(line)))
        if '"' not in line:
            return self._fitted(self._split(line))
        self._one_line.append(line)
        try:
            return self._fitted(next(self._line_reader))
        except (IndexError, csv.Error, ValueError):
            pass
        # Spark and R write a quote inside a cell as \", where all others double it.
        for escape in (None, "\\"):
            taken: list[str] = []
            with suppress(csv.Error, ValueError):
                cells = self._fitted(next(self._reader(self._feed(line, taken), True, escape)))
                is_meant = not escape or any('\\"' in each for each in (line, *taken))
                if is_meant and not (taken and self._are_rows(line, taken)):
                    self._line += len(taken)
                    return cells
            self._again.extendleft(reversed(taken))
        return self._fitted(self._alone(line))

    def _sound_start(self, cells: list[str]) -> list[str]:
        """Of a ragged OMM row, keep the cells up to the counts, if those are in their place."""
        start = cells[: self._likes + 1]
        in_place = len(start) > self._likes and start[-1].isdigit() and start[-2].isdigit()
        if len(cells) == self._width or not in_place:
            return cells
        return start + [""] * (self._width - len(start))

    def _feed(self, line: str, taken: list[str]) -> Iterator[str]:
        yield line + "\n"
        length = len(line)
        while length <= MAX_ROW_LENGTH and len(taken) < MAX_ROW_LINES:
            if (more := self._next()) is None:
                return
            taken.append(more)
            length += len(more) + 1
            yield more + "\n"

    def _reader(
        self, lines: Iterator[str], strict: bool, escape: str | None = None
    ) -> Iterator[list[str]]:
        return csv.reader(
            lines,
            delimiter=self._delimiter,
            skipinitialspace=True,
            strict=strict,
            escapechar=escape,
        )

    def _split(self, line: str) -> list[str]:
        line = line.removesuffix("\r")
        return [line] if self._width == 1 else line.split(self._delimiter)

    def _alone(self, line: str) -> list[str]:
        """A line whose quotes do not follow the rules, read without its neighbours."""
        if self._delimiter == "\t" or self._width == 1:
            return self._split(line)
        if line.count('"') % 2:
            raise ValueError("a quote is never closed")
        return next(self._reader(iter([line.replace("\r", "")]), strict=False))

    def _are_rows(self, first: str, later: list[str]) -> bool:
        """Whether a quoted cell has run over other rows, to be closed by a stray quote in one."""
        shape = self._shape(first)
        return bool(shape) and any(self._shape(line) == shape for line in later)

    def _shape(self, line: str) -> str:
        """The pattern of the time or id in a line that is wide enough to be a row by itself."""
        cells = self._split(line)
        if self._anchor is None or len(cells) < self._width:
            return ""
        # Separators in the text push the later cells along.
        for cell in (cells[self._anchor], cells[self._anchor - self._width]):
            if len(cell) <= 40 and sum(map(str.isdigit, cell)) >= max(6, len(cell) / 3):
                return re.sub(r"[0-9]{1,2}", "0", re.sub(r"[A-Za-z]+", "a", cell.strip('" ')))
        return ""

    def _fitted(self, cells: list[str]) -> list[str]:
        if len(cells) == self._width:
            return cells
        if is_blank(cells) or (len(cells) > self._width and is_blank(cells[self._width :])):
            return (cells + [""] * self._width)[: self._width]
        raise ValueError(f"the row has {len(cells)} cells, and the header {self._width}")
