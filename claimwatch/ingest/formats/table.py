"""A row of any table: the OMM export, twarc's CSV, twitwi, 4CAT, scrapers and spreadsheets."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from typing import Any, NamedTuple

from claimwatch.ingest import identity
from claimwatch.ingest.formats import values
from claimwatch.ingest.formats.columns import Columns
from claimwatch.ingest.formats.times import moment
from claimwatch.ingest.formats.values import count, string
from claimwatch.records import Post

NO_TIME = datetime.fromtimestamp(0, UTC)

# How pandas, R, databases and spreadsheets write a missing value. A text is never taken for one.
_MISSING = {"nan", "NaN", "NA", "N/A", "n/a", "#N/A", "None", "null", "NULL", "NaT", "<NA>", "\\N"}
_FALSE = {"", "0", "0.0", "false", "no", "n", "f"}
_WRAPPED_ID = re.compile(r"""(?:'|="|ID:|x)?([0-9]{15,20})"?|([0-9]{1,15})\.0""")
_URL = re.compile(r"https?://[^\s|,'\"\]]+")
_ESCAPE = re.compile(r"\\u[0-9a-f]{4}")


class Row(NamedTuple):
    columns: Columns
    cells: Sequence[Any]

    def get(self, role: str) -> Any:
        """The first filled cell of those that have this role, or ""."""
        for position in self.columns.roles.get(role, ()):
            cell = self.cells[position]
            if cell is None or cell == "" or cell != cell:
                continue
            if not isinstance(cell, str) or cell not in _MISSING:
                return cell
        return ""

    def text(self) -> Any:
        positions = self.columns.roles["text"]
        found = self.get("text")
        return self.cells[positions[0]] if found == "" and len(positions) == 1 else found

    def id(self, role: str = "id") -> str:
        """An id without what exporters add to keep spreadsheets from rounding it."""
        given = string(self.get(role))
        found = given and not given.isdigit() and _WRAPPED_ID.fullmatch(given)
        return found[1] or found[2] if found else given


@dataclass(slots=True)
class Spelling:
    """How one file writes its values, and a count of what had to be made up for."""

    zone: tzinfo = UTC
    day_first: bool | None = None
    rounded_ids: bool = False
    needs_time: bool = True
    repairs: Counter[str] = field(default_factory=Counter)


def post(row: Row, spelling: Spelling) -> Post:
    """Map a row. A row that cannot be a post raises one of `values.MISSHAPEN`."""
    roles = row.columns.roles
    cell = row.text()
    text = values.readable(cell if isinstance(cell, str) else string(cell))
    if row.columns.tool == "twarc CSV":
        text = text.replace("\\n", "\n").strip()
    author = string(row.get("author")).removeprefix("@")
    url = string(row.get("url"))
    given = trusted = row.id()
    if len(given) > identity.MAX_ID_LENGTH:
        given = ""
    if identity.is_scientific(given) or (spelling.rounded_ids and identity.looks_rounded(given)):
        trusted = identity.recover(given, url, author)
        given = trusted or given
        outcome = "recovered from the URL" if trusted else "replaced by a derived key"
        spelling.repairs[f"ids damaged by a spreadsheet, {outcome}"] += 1

    named = string(row.get("platform")).lower()[:40]
    platform = "x" if named in ("twitter", "twitter/x", "x (twitter)") else named
    platform = platform or row.columns.platform
    created_at = _time(row, trusted if platform == "x" else "", spelling)
    key, revision = identity.row_key(trusted, url, created_at, author, text), 0
    if "history" in roles and key == trusted:
        key, revision = identity.version(key, re.findall(r"[0-9]+", str(row.get("history"))))
    repost_of = row.id("repost_of")
    return Post(
        platform=platform or identity.platform_of(trusted, url, created_at),
        key=key,
        id=given or key,
        revision=revision,
        created_at=created_at,
        text=text,
        author=author,
        author_id=row.id("author_id"),
        url=url,
        is_repost=bool(repost_of)
        or text.startswith("RT @")
        or str(row.get("is_repost")).lower() not in _FALSE,
        repost_of=repost_of,
        reply_to=row.id("reply_to"),
        links=values.links(_URL.findall(str(row.get("links")))) or values.links_in(text),
        hashtags=values.hashtags_in(text) or _listed_hashtags(row.get("hashtags")),
        likes=count(row.get("likes")),
        reposts=count(row.get("reposts")),
        replies=count(row.get("replies")),
    )


def _time(row: Row, x_id: str, spelling: Spelling) -> datetime:
    if not spelling.needs_time:
        return NO_TIME
    zone = UTC if row.columns.in_utc else spelling.zone
    try:
        return moment(_written_time(row), zone, spelling.day_first)
    except values.MISSHAPEN:
        minted = identity.snowflake_time(x_id)
        if minted is None:
            raise
    found = values.plausible(minted)
    spelling.repairs["times taken from the post's id"] += 1
    return found


def _written_time(row: Row) -> object:
    if parts := row.columns.roles.get("time_parts"):
        year, month, day, hour, minute, second = (
            *(int(float(row.cells[position])) for position in parts),
            *[0] * (6 - len(parts)),
        )
        return datetime(year, month, day, hour, minute, second)  # noqa: DTZ001
    written, clock = row.get("time"), row.get("clock")
    if clock != "":
        date = str(written).removesuffix(" 00:00:00")
        if date and ":" not in date:
            # Some tables give the whole time under "time", beside the date alone.
            return (
                clock
                if re.search(r"[0-9]{4}[-/.]|[-/.][0-9]{4} ", str(clock))
                else f"{date} {clock}"
            )
    return written


def _listed_hashtags(cell: object) -> tuple[str, ...]:
    """Tags with any separator. A list of objects or of escapes would only give noise."""
    listed = str(cell)
    if not listed or "{" in listed or _ESCAPE.search(listed):
        return ()
    return values.hashtags(re.findall(r"\w+", listed))
