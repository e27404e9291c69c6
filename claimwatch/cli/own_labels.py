"""Read a team's own labelled file for `evaluate` and `train`, in any form that posts come in."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from claimwatch.classifiers import label_cells
from claimwatch.classifiers.corpus import Example
from claimwatch.classifiers.label_cells import LABEL_COLUMNS
from claimwatch.classifiers.sets import OWN
from claimwatch.cli import output, reading
from claimwatch.errors import UserError
from claimwatch.ingest.files.containers import sources
from claimwatch.ingest.files.file import File
from claimwatch.ingest.files.tables import Item
from claimwatch.ingest.files.x_archive import Archive
from claimwatch.ingest.formats import table, values
from claimwatch.ingest.formats.columns import Ambiguous, Columns, NoPosts, simple
from claimwatch.records import Rejected

_FAULTS_SHOWN = 10
_SUMS = ("total", "totals", "grandtotal", "sum")  # a sheet's last row, whose numbers are no labels
_FORMULA_GUARD = re.compile(r"^'(?=\s*[=+\-@\uff1d\uff0b\uff0d\uff20])")  # that an export adds


def read(
    path: Path, text_column: str | None = None, encoding: str | None = None, unsplit: str = "train"
) -> list[Example]:
    """The rows with a text and a label. One wrong row refuses the file, so that none is lost.

    If no row names its split, all get `unsplit`. Otherwise those that do not are "train".
    """
    # With a text column named, a tweet's JSON is read as a row and keeps its labels.
    how = reading.read_options(text_column or "text", encoding=encoding, text_only=True)
    rows: list[Example] = []
    with ExitStack() as stack:
        for source in sources(path, stack):
            try:
                rows += _rows(File(source, how, Archive())) if source.may_hold_posts else ()
            except (Ambiguous, NoPosts) as error:
                raise UserError(output.printable(f"{source.name}: {error}.")) from None
    usable = [row for row in rows if row.allowed and row.text]
    if not usable:
        raise UserError(
            f"No row of {path} has both a text and a label. "
            f"Labels go in columns named {', '.join(LABEL_COLUMNS)}."
        )
    if left_out := len(rows) - len(usable):
        output.note(f"Left out {left_out:,} of {len(rows):,} rows, with no text or no label.")
    otherwise = "train" if any(row.split for row in usable) else unsplit
    return [replace(row, split=row.split or otherwise) for row in usable]


def _rows(file: File) -> Iterator[Example]:
    faults = []
    for line, item in file.items():
        try:
            if example := _example(item, file.spelling):
                yield example
        except values.MISSHAPEN as error:
            faults.append(output.printable(f"{file.name}, line {line}: {error}."))
    if more := faults[_FAULTS_SHOWN:]:
        faults[_FAULTS_SHOWN:] = [f"And {len(more):,} more."]
    if file.fault:
        faults.append(output.printable(f"{file.name} is cut short or damaged."))
    if faults:
        raise UserError("\n".join(faults))
    for note in file.notes:
        output.note(f"{file.name}: {note}.")


def _example(item: Item, spelling: table.Spelling) -> Example | None:
    if isinstance(item, Ambiguous):
        raise item
    if isinstance(item, Rejected):
        raise ValueError(item.reason)
    if not isinstance(item, table.Row):
        return None
    cells = table.Row(_label_columns(item.columns.names), item.cells).filled()
    text = _FORMULA_GUARD.sub("", table.post(item, spelling).text)
    if simple(text) in _SUMS:
        return Example(OWN, "", text, {})
    split = label_cells.meaning("split", cells.get("split"))
    return Example(OWN, split or "", text, label_cells.allowed(cells))


@lru_cache(maxsize=256)
def _label_columns(names: tuple[str, ...]) -> Columns:
    roles = {
        role: tuple(at for at, name in enumerate(names) if simple(name) == simple(role))
        for role in (*LABEL_COLUMNS, "split")
    }
    if twice := [role for role, places in roles.items() if len(places) > 1]:
        raise UserError(f"More than one column is named {twice[0]}. Keep one.")
    return Columns(names, roles)
