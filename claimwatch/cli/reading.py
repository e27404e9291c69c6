"""What the commands that read files share: their options, progress, rejects and dry run."""

import codecs
import json
import tempfile
from collections import Counter, deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict
from datetime import UTC, datetime, tzinfo
from itertools import islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import typer

from claimwatch.cli import output
from claimwatch.errors import UserError
from claimwatch.records import Post, Record, Rejected
from claimwatch.times import date_text

if TYPE_CHECKING:
    from claimwatch.ingest.files import Reading, ReadOptions
    from claimwatch.stream_processors.embedded import Tally

_SHOWN = 5  # rejects, notes and posts; more would bury the result


def _option(*flags: str, variable: str, **settings: Any) -> Any:
    return typer.Option(
        *flags, envvar=f"CLAIMWATCH_{variable}", rich_help_panel="Reading", **settings
    )


def _column(role: str, holds: str) -> Any:
    return _option(variable=f"{role}_COLUMN", metavar="NAME", help=f"The column with {holds}.")


Files = Annotated[
    list[Path],
    typer.Argument(metavar="FILE...", help="Files, folders or zips; - is standard input."),
]
TextColumn = Annotated[str | None, _column("TEXT", "the text")]
TimeColumn = Annotated[str | None, _column("TIME", "the time of posting")]
IdColumn = Annotated[str | None, _column("ID", "the post's id")]
AuthorColumn = Annotated[str | None, _column("AUTHOR", "the author")]
Timezone = Annotated[
    str,
    _option(variable="TIMEZONE", metavar="ZONE", help="Of times with no zone, e.g. Europe/Berlin."),
]
DayFirst = Annotated[
    bool | None,
    _option(
        "--day-first/--month-first",
        variable="DAY_FIRST",
        help="How to read 03/04/2022, if the file does not settle it.",
    ),
]
Encoding = Annotated[
    str | None,
    _option(variable="ENCODING", metavar="NAME", help="If not UTF-8, UTF-16 or Windows-1252."),
]
DryRun = Annotated[
    bool,
    typer.Option(
        "--dry-run", help="Show the format, columns, first posts and counts; store nothing."
    ),
]


def read_options(
    text_column: str | None = None,
    time_column: str | None = None,
    id_column: str | None = None,
    author_column: str | None = None,
    timezone: str = "UTC",
    day_first: bool | None = None,
    encoding: str | None = None,
    text_only: bool = False,
) -> "ReadOptions":
    from claimwatch.ingest.files import ReadOptions

    try:
        "".encode(codecs.lookup(encoding or "utf-8").name)
    except LookupError:
        raise UserError(f"--encoding {encoding!r} is unknown. Try one such as cp1250.") from None
    return ReadOptions(
        text_column=text_column,
        time_column=time_column,
        id_column=id_column,
        author_column=author_column,
        timezone=_zone(timezone),
        day_first=day_first,
        encoding=encoding,
        text_only=text_only,
    )


def _zone(name: str) -> tzinfo:
    try:
        return UTC if name.upper() == "UTC" else ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UserError(f"--timezone {name!r} is not a zone such as Europe/Berlin.") from None


@contextmanager
def records_in(paths: Sequence[Path], options: "ReadOptions") -> Iterator[Iterator[Record]]:
    """Yield the files' records, with progress shown and rejects kept.

    A file that was cut short or had no posts raises UserError on leaving, so print totals inside.
    """
    with _reading(paths, options) as (_, records), closing(_rejects_kept(records)) as kept:
        yield kept


def print_tally(tally: "Tally", dataset: str, as_json: bool, **posts: int) -> None:
    """The account of a load. `posts` says what became of the posts, in the command's own words."""
    counts = {**posts, "skipped": tally.skipped.total(), "rejected": tally.rejected}
    kinds = dict(tally.skipped.most_common())
    if as_json:
        output.print_json(
            [{"read": tally.read, **counts, "skipped_kinds": kinds, "dataset": dataset}]
        )
        return
    print(_summary(counts))
    for kind, number in kinds.items():
        print(output.printable(f"  skipped {number:,}: {kind}"))


def _summary(counts: dict[str, int]) -> str:
    listed = ", ".join(f"{kind} {number:,}" for kind, number in counts.items())
    return f"Read {sum(counts.values()):,}: {listed}."


def dry_run(paths: Sequence[Path], options: "ReadOptions", as_json: bool) -> None:
    """Read everything and write nothing, so the counts are those that a load would start from."""
    counts: Counter[str] = Counter()
    with _reading(paths, options) as (reading, records):
        posts = _posts_counted(records, counts)
        first = list(islice(posts, _SHOWN))
        if not as_json:
            _preview(reading, first)  # now, since counting a large file takes minutes
        deque(posts, maxlen=0)
        totals = {kind: counts[kind] for kind in ("posts", "skipped", "rejected")}
        if as_json:
            files = [
                {"file": file.name, "format": file.format, "columns": file.roles}
                for file in reading.files
                if file.format
            ]
            shown = [asdict(post) for post in first]
            output.print_json(
                [{"read": counts.total(), **totals, "files": files, "first_posts": shown}]
            )
        else:
            print(f"{_summary(totals)} Nothing was stored.")


def _posts_counted(records: Iterable[Record], counts: Counter[str]) -> Iterator[Post]:
    for record in records:
        kind = {Post: "posts", Rejected: "rejected"}.get(type(record), "skipped")
        counts[kind] += 1
        if isinstance(record, Post):
            yield record
        elif isinstance(record, Rejected) and counts[kind] <= _SHOWN:
            _show(record)


def _preview(reading: "Reading", first: list[Post]) -> None:
    print()  # off the line of the progress bar
    for file in reading.files:
        if file.format:
            print(output.printable(f"{file.name}: {file.format}"))
        for role, names in file.roles.items():
            print(output.printable(f"  {role}: {names}"))
    if first:
        rows = ([date_text(p.created_at), p.id, p.author, p.text] for p in first)
        print()
        output.print_table(("time", "id", "author", "text"), rows)
    print(flush=True)


@contextmanager
def _reading(
    paths: Sequence[Path], options: "ReadOptions"
) -> Iterator[tuple["Reading", Iterator[Record]]]:
    from claimwatch.ingest.files import read_files

    with ExitStack() as bar:
        on_progress = bar.enter_context(output.progress("Reading"))
        reading = bar.enter_context(closing(read_files(paths, options, on_progress)))

        def records() -> Iterator[Record]:
            yield from reading
            bar.close()  # before the caller prints its totals

        yield reading, records()
    notes = [f"{file.name}: {note}." for file in reading.files for note in file.notes]
    for note in _first_few(notes):
        output.note(note)
    if reading.faults:
        raise UserError("\n".join(map(output.printable, _first_few(reading.faults))))


def _first_few(lines: list[str]) -> list[str]:
    more = len(lines) - 2 * _SHOWN
    return lines[: 2 * _SHOWN] + [f"And {more:,} more."] * (more > 0)


def _rejects_kept(records: Iterable[Record]) -> Generator[Record, None, None]:
    rejected, file = 0, None
    try:
        for record in records:
            if isinstance(record, Rejected):
                file = file or _new_rejects_file()
                print(json.dumps(asdict(record), ensure_ascii=False), file=file)
                rejected += 1
                if rejected <= _SHOWN:
                    _show(record)
            yield record
    finally:
        if file:
            file.close()
            output.note(f"Rejected {rejected:,}. The lines and reasons are in {file.name}")


def _new_rejects_file() -> IO[str]:
    """Readable by its owner alone, since it holds people's posts."""
    from claimwatch.settings import Settings

    home = Settings().home
    for folder in (home, home / "rejects"):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    started = f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-"
    return tempfile.NamedTemporaryFile(
        "w", 1, "utf-8", prefix=started, suffix=".jsonl", dir=folder, delete=False
    )


def _show(rejected: Rejected) -> None:
    output.note(f"Rejected {rejected.file}, line {rejected.line}: {rejected.reason}")
