"""A table of daily or hourly counts, read by the same code as a table of posts."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from itertools import pairwise, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from claimwatch.analytics.alerts.counts import DAY, HOUR, Counts
from claimwatch.classifiers.taxonomy import CLAIMS
from claimwatch.errors import UserError
from claimwatch.ingest.files import ReadOptions
from claimwatch.ingest.files.containers import Source, sources
from claimwatch.ingest.files.file import File
from claimwatch.ingest.files.x_archive import Archive
from claimwatch.ingest.formats import table, values
from claimwatch.ingest.formats.columns import Ambiguous, NoPosts, simple
from claimwatch.records import Rejected

MOST_ROWS = 200_000  # of days or hours, from the first row to the last

# By a column's name in lower case, with only its letters and digits.
_COLUMNS = {
    **{simple(name): name for name in ("posts", "scored", "contrarian", "hate", "hate_scored")},
    **dict.fromkeys(("tweets", "total", "count", "volume"), "posts"),
    **{
        simple(f"{word}{claim}"): f"claim:{claim}"
        for word in ("claim", "claims")
        for claim in CLAIMS
    },
}
_OTHER_TIME_COLUMNS = ("hour", "start")
_PART_OF = {
    "scored": "posts",
    "contrarian": "scored",
    "hate_scored": "posts",
    "hate": "hate_scored",
}
_UNKNOWN = {
    "",
    "-",
    "\u2013",
    "\u2014",
    "?",
    "nan",
    "na",
    "n/a",
    "#n/a",
    "none",
    "null",
    "<na>",
    "\\n",
}
_SCIENTIFIC = re.compile(r"[0-9][.,][0-9]+[eE]\+?[0-9]{1,2}")


class _Line(NamedTuple):
    number: int
    at: datetime  # in the zone that it was written in
    counts: dict[str, int]
    is_partial: bool


class _Table(File):
    """One of the count columns stands in for the text."""

    def lines(self, notes: list[str]) -> Iterator[_Line]:
        """Rows with no time, such as a total, may come only before or after the others."""
        unread: list[str] = []
        begun = False
        for number, item in self.items():
            if isinstance(item, Rejected):
                unread.append(f"line {number}: {item.reason}")
            elif isinstance(item, table.Row):
                try:
                    at = self._time(item)
                except values.MISSHAPEN as error:
                    unread.append(f"line {number}: {error}")
                    continue
                if begun and unread:
                    raise ValueError(unread[0])
                if not begun and (ignored := _ignored(item)):
                    notes.append(f"These columns are not used: {', '.join(ignored)[:300]}.")
                notes += _left_out(unread)
                unread, begun = [], True
                yield _line(number, at, item)
        if self.fault or not begun:
            raise ValueError(self.fault or next(iter(unread), "it has no rows"))
        notes += _left_out(unread)

    def _time(self, row: table.Row) -> datetime:
        cell, zone = row.filled(), UTC if row.columns.in_utc else self.spelling.zone
        at = None
        if "clock" not in cell:
            # Unlike a post's time, this keeps its offset, and a simulation's may be in the future.
            with suppress(ValueError):
                at = datetime.fromisoformat(str(cell.get("time")).strip())
        if at is None:
            at = table.post(row, self.spelling).created_at.astimezone(zone)
        at = at if at.tzinfo else at.replace(tzinfo=zone)
        hour = dict(zip(map(simple, row.columns.names), row.cells, strict=True)).get("hour", "")
        if at.time() == time() and (
            found := re.fullmatch(r"(\d\d?)(?:\.0|:00.*)?", str(hour).strip())
        ):
            return at.replace(hour=int(found[1]))
        return at


def read_counts(path: Path, options: ReadOptions) -> tuple[Counts, list[str]]:
    """The counts, and notes on what was left out."""
    notes: list[str] = []
    with ExitStack() as stack:
        found = list(sources(path, stack))
        if len(found) != 1:
            raise UserError(f"{path} holds {len(found)} files. Name one table of counts.")
        try:
            return _counts(list(_table(found[0], options).lines(notes)), notes), notes
        except ValueError as error:
            raise UserError(f"{found[0].name}: {error}.") from None


def _table(source: Source, options: ReadOptions) -> _Table:
    times = [options.time_column] if options.time_column else [None, *_OTHER_TIME_COLUMNS]
    for name, time_column in product(_COLUMNS, times):
        chosen = replace(options, text_column=name, time_column=time_column)
        file = _Table(replace(source, named=True), chosen, Archive())
        with suppress(NoPosts):
            file.check()
            if file.roles:
                return file
    raise ValueError(
        "a table of counts needs a column of days or hours (time, date, day or --time-column) and "
        "numbers under any of posts, scored, contrarian, hate and claims such as claim_1_7. "
        "For a file of posts, run `claimwatch replay` and then `claimwatch backtest`"
    )


def _ignored(row: table.Row) -> list[str]:
    timed = {
        *row.columns.time_parts,
        *(i for r in ("time", "clock") for i in row.columns.roles.get(r, ())),
    }
    return [
        name
        for place, name in enumerate(row.columns.names)
        if place not in timed and simple(name) not in {*_COLUMNS, "", "hour", "coverage"}
    ]


def _left_out(unread: list[str]) -> list[str]:
    return [f"Left out {len(unread):,} row(s) with no time, from {unread[0]}."] if unread else []


def _line(number: int, at: datetime, row: table.Row) -> _Line:
    counts: dict[str, int] = {}
    seen: dict[str, str] = {}
    is_partial = False
    for name, cell in zip(row.columns.names, row.cells, strict=True):
        written = str(cell).strip().lstrip("'")
        is_partial |= simple(name) == "coverage" and written == "partial"
        if not (column := _COLUMNS.get(simple(name))):
            continue
        if column in seen:
            raise Ambiguous(f"{seen[column]!r} and {name!r} could each be the count of {column}")
        seen[column] = name
        if written.lower() in _UNKNOWN:
            continue
        if _SCIENTIFIC.fullmatch(written):
            written = f"{float(written.replace(',', '.')):.2f}"
        count = values.count(re.sub("['\u2019]", ",", written))
        if count is None or (count and written.startswith(("0.", "0,"))):
            raise ValueError(f"line {number}: {name} is {written[:40]!r}, and not a count of posts")
        counts[column] = count
    return _Line(number, at, counts, is_partial)


def _counts(lines: list[_Line], notes: list[str]) -> Counts:
    step = _step(sorted({line.at.astimezone(UTC) for line in lines}))
    by_time: dict[datetime, _Line] = {}
    for line in lines:
        # A day is the one written, whatever its zone. An hour is the UTC hour that it starts in.
        at = datetime.combine(line.at.date(), time(), UTC)
        if step == HOUR:
            at = line.at.astimezone(UTC).replace(minute=0, second=0, microsecond=0)
        if (other := by_time.setdefault(at, line)).counts != line.counts:
            raise ValueError(
                f"lines {other.number} and {line.number} give different counts for "
                f"{at:%Y-%m-%d %H:%M}. Add them into one row for each day or hour, in UTC"
            )
    start = min(by_time)
    if (length := (max(by_time) - start) // step + 1) > MOST_ROWS or start.year < 1971:
        raise ValueError(f"from {start.date()} to {max(by_time).date()} is too long or too early")
    if not (names := sorted({name for line in lines for name in line.counts})):
        raise ValueError("it has no counts")
    # A query that groups by hour has no row for an hour with no posts.
    columns = {name: np.full(length, 0.0 if step == HOUR else np.nan) for name in names}
    counts = replace(Counts.whole(start, step, columns), partial=np.zeros(length, bool))
    for at, line in by_time.items():
        # A row with some counts and no total had posts, so it is no gap.
        lacks_total = (
            "posts" in columns and "posts" not in line.counts and any(line.counts.values())
        )
        counts.partial[place := (at - start) // step] = line.is_partial or lacks_total
        for name in names:
            columns[name][place] = line.counts.get(name, np.nan)
    for name in names:
        whole = name
        while whole := "contrarian" if whole.startswith("claim") else _PART_OF.get(whole, ""):
            if whole in columns and (over := columns[name] > columns[whole]).any():
                first = by_time[counts.time(int(over.argmax()))].number
                notes.append(
                    f"{name} is more than {whole} in {over.sum():,} row(s), first in line {first}, "
                    "and was taken as unknown there."
                )
                columns[name][over] = np.nan
    return counts


def _step(times: list[datetime]) -> timedelta:
    spacings = sorted(later - earlier for earlier, later in pairwise(times)) or [DAY]
    usual = spacings[len(spacings) // 4]  # missing rows widen some, and summer time narrows one
    if round(usual / HOUR, 1) == 1:
        return HOUR
    if round(usual / DAY) == 1 and usual > 20 * HOUR:
        return DAY
    raise ValueError(f"its rows are {usual} apart, and must be a day or an hour apart")
