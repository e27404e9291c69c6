"""Excel and OpenDocument workbooks: every sheet that has posts."""

from collections.abc import Iterator
from io import BufferedIOBase
from itertools import chain, islice

from claimwatch.ingest.files.options import ReadOptions
from claimwatch.ingest.files.tables import HEADER_WITHIN, Item, find_header, row_item
from claimwatch.ingest.formats.columns import NoPosts

MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def workbook(
    stream: BufferedIOBase, options: ReadOptions, notes: list[str]
) -> Iterator[tuple[int, Item]]:
    from python_calamine import CalamineError, CalamineWorkbook

    passed_over: dict[str, NoPosts] = {}
    found = False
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
