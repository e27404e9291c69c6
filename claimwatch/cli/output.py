"""Results go to standard output; progress and notes go to standard error."""

import json
import re
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from claimwatch import rounding
from claimwatch.progress import OnStep
from claimwatch.times import date_text

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
_NUMBER = re.compile(r"[-+\d.,%e<>  ]*")
_SECONDS_BETWEEN_LINES = 10


def print_json(rows: Iterable[Mapping[str, object]]) -> None:
    for row in rows:
        print(json.dumps(row, default=date_text, allow_nan=False))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Plain aligned columns. No cell is cut short, and none can steer the terminal."""
    lines = [headings, *([printable(cell) for cell in row] for row in rows)]
    columns = list(zip(*lines, strict=True))
    widths = [max(map(len, column)) for column in columns]
    aligns = [">" if all(map(_NUMBER.fullmatch, column[1:])) else "<" for column in columns]
    for line in lines:
        cells = zip(line, aligns, widths, strict=True)
        print("  ".join(f"{cell:{align}{width}}" for cell, align, width in cells).rstrip())


def printable(text: str) -> str:
    return _CONTROL.sub(" ", text)


def count(value: int | None) -> str:
    return "-" if value is None else f"{value:,}"


def percent(share: float | None) -> str:
    return "-" if share is None else rounding.percent(share)


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


@contextmanager
def progress(title: str) -> Iterator[OnStep]:
    """Yield a function of (done, total). A terminal gets a bar, and a log a line now and then."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(title, total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
        return

    last_line = time.monotonic()

    def log(done: int, total: int) -> None:
        nonlocal last_line
        if time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            note(f"{title}: {done / total:.0%}" if total else f"{title}: {done:,}")

    yield log
