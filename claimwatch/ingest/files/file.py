"""One file: its kind, a check for ways to misread it, and then its records."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from io import BufferedIOBase

from claimwatch.ingest.files import parquet, workbooks, x_archive
from claimwatch.ingest.files.containers import DAMAGE, Source
from claimwatch.ingest.files.delimited import delimited
from claimwatch.ingest.files.json_values import JsonValues
from claimwatch.ingest.files.objects import Objects
from claimwatch.ingest.files.options import ReadOptions
from claimwatch.ingest.files.survey import survey
from claimwatch.ingest.files.tables import Item
from claimwatch.ingest.files.text import Text
from claimwatch.ingest.formats import table, values
from claimwatch.ingest.formats.columns import Ambiguous, Columns, NoPosts
from claimwatch.records import Post, Record, Rejected, Skipped

# An object, an array of them or an empty one; or one bad line and then a whole object.
_JSON_START = re.compile(r'[\s\x1e\[]*\{\s*["}]|\s*\[\s*\]\s*$|.*\n\{".*\}\r?\n')
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_PROGRESS_EVERY = 512  # records


class File:
    """A source, and what reading it has shown. Call `check`, then `records`."""

    def __init__(self, source: Source, options: ReadOptions, archive: x_archive.Archive) -> None:
        self.source, self.name = source, source.name
        self._options, self._archive = options, archive
        self.spelling = table.Spelling(
            zone=options.timezone, day_first=options.day_first, needs_time=not options.text_only
        )
        self._position: Callable[[], int] = lambda: 0
        self._notes: list[str] = []
        self._kind = self._damage = self._refusal = ""
        self._formats: set[str] = set()
        self._unused: Counter[str] = Counter()
        self._columns: Columns | None = None
        self.usable = 0

    def check(self) -> None:
        """Read as much as it takes to be sure of the file. Raises Ambiguous or NoPosts."""
        if not self.source.may_hold_posts:
            return
        try:
            self._columns = survey((item for _, item in self.items()), self.spelling)
        except NoPosts as error:
            if self.source.named:
                raise
            self._refusal = str(error)

    def records(self, on_progress: Callable[[int], None]) -> Iterator[Record]:
        is_data = self.source.suffix not in ("", ".txt", ".js")
        if not self.source.may_hold_posts or (self._refusal and not is_data):
            self._refusal = ""
            yield Skipped("file of another kind")
            return
        if self._refusal:
            yield Rejected(file=self.name, line=0, reason=self._refusal, raw="")
            return
        line = 0
        for done, (line, item) in enumerate(self.items()):
            if not done % _PROGRESS_EVERY:
                on_progress(self._position())
            yield self._counted(self._record(item), line)
        if self._damage:
            reason = f"the file is cut short or damaged ({self._damage})"
            yield Rejected(file=self.name, line=line + 1, reason=reason, raw="")

    @property
    def format(self) -> str:
        tool = self._columns.tool if self._columns else ""
        return ", ".join(sorted(self._formats)) or tool or self._kind

    @property
    def roles(self) -> dict[str, str]:
        """The columns in use, by what they hold."""
        return self._columns.describe() if self._columns else {}

    @property
    def notes(self) -> list[str]:
        """What the user should know about how the file was read."""
        repairs = [f"{what}: {n:,}" for what, n in self.spelling.repairs.items()]
        zone = ["times have no zone and were read as UTC; see --timezone"]
        return [*self._notes, *(zone if self.spelling.utc_assumed else ()), *repairs]

    @property
    def fault(self) -> str:
        """Why posts may be missing, if the file as a whole has failed."""
        if self._damage:
            return f"it is cut short or damaged ({self._damage}); what came before that was read"
        return self._refusal

    @property
    def why_empty(self) -> str:
        found = "; ".join(f"{what} ({n:,})" for what, n in self._unused.most_common(3))
        return f"it has no posts, only: {found}" if found else "it is empty"

    def _record(self, item: Item) -> Record:
        if isinstance(item, Ambiguous):
            return values.rejection(item, item.record)
        if not isinstance(item, table.Row):
            return item
        try:
            return table.post(item, self.spelling)
        except values.MISSHAPEN as error:
            return values.rejection(error, dict(zip(item.columns.names, item.cells, strict=True)))

    def _counted(self, record: Record, line: int) -> Record:
        if isinstance(record, (Skipped, Rejected)):
            if len(self._unused) < 100:
                self._unused[record.kind if isinstance(record, Skipped) else record.reason] += 1
            return (
                replace(record, file=self.name, line=line)
                if isinstance(record, Rejected)
                else record
            )
        self.usable += 1
        if isinstance(record, Post) and "\ufffd" in record.text:
            self.spelling.repairs["posts with an unreadable character (see --encoding)"] += 1
        return record

    def items(self) -> Iterator[tuple[int, Item]]:
        self._notes.clear()
        try:
            with self.source.open() as (stream, self._position):
                yield from self._items_in(stream)
        except UnicodeError as error:
            raise NoPosts(f"--encoding does not fit it ({error})") from None
        except DAMAGE as error:
            self._damage = str(error)

    def _items_in(self, stream: BufferedIOBase) -> Iterator[tuple[int, Item]]:
        objects = Objects(self._options, self._formats)
        magic = stream.read(4)
        stream.seek(0)
        if magic == parquet.MAGIC:
            self._kind = "Parquet"
            yield from objects.items(parquet.parquet_rows(stream))
            return
        if magic in workbooks.MAGIC:
            self._kind = "workbook"
            yield from workbooks.workbook(stream, self._options, self._notes)
            return
        text = Text(stream, self._options.encoding)
        if assignment := x_archive.ASSIGNMENT.match(text.head):
            self._kind = x_archive.NAME
            part = assignment[1] or assignment[2]
            if part not in x_archive.PARTS:
                raise NoPosts(f"it is the {part!r} part of an X archive, which holds no tweets")
            yield from self._archive.records(part, JsonValues(text, assignment.end()))
        elif self.source.suffix in _JSON_SUFFIXES or _JSON_START.match(text.head):
            self._kind = "JSON"
            yield from objects.items(JsonValues(text))
        elif self.source.suffix == ".js" or text.is_binary:
            raise NoPosts("it is not a table, JSON, a workbook or Parquet, nor a zip of those")
        else:
            self._kind = "CSV"
            yield from delimited(text, self.source.suffix, self._options)
        self._damage = text.damage
        if text.stray_bytes:
            what = "bytes that are not UTF-8, read as Windows-1252 (see --encoding)"
            self._notes.append(f"{what}: {text.stray_bytes:,}")
