"""A row of any table: the OMM export, twarc's CSV, twitwi, 4CAT, scrapers and spreadsheets."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timezone, tzinfo
from typing import Any, NamedTuple

from claimwatch.ingest import identity
from claimwatch.ingest.formats import mastodon, values
from claimwatch.ingest.formats.columns import TWARC_CSV, Columns
from claimwatch.ingest.formats.times import moment
from claimwatch.ingest.formats.values import Json, count, string
from claimwatch.records import Post

NO_TIME = datetime.fromtimestamp(0, UTC)

# How pandas, R, databases and spreadsheets write a missing value.
_MISSING = {"", "nan", "NaN", "NA", "N/A", "#N/A", "None", "null", "NULL", "NaT", "<NA>", "\\N"}
_FALSE = {"", "0", "0.0", "-1", "false", "no", "n", "f", "[]"}
_WRAPPED_ID = re.compile(r"""(?:'|=?"|ID:|x)([0-9]{15,20})"?|([0-9]{1,20})[.,]0+""")
_PRINTED_USER = re.compile(
    r"""(?:\b(?:username|screen_name)['"]: ['"]|^https://twitter.com/)(\w+)"""
)
_WHOLE_TIME = re.compile(r"[0-9]{4}[-/.]|[-/.][0-9]{4} |[0-9]{10}")
_URL = re.compile(r"https?://[^\s|,'\"\]]+")
_WORD = re.compile(r"[^\s,;|#'\"\[\]()]+")
_REPOST_KINDS = ("retweet", "repost", "share")
_R_ESCAPE = re.compile(r"<U\+((?:000[0-9A-F])?[0-9A-F]{4})>")
_PRINTED_BYTES = re.compile(r"""b(['"])(?:[ -\[\]-~]|\\[\\'nrt]|\\x[0-9a-f]{2})*\1""")
_REMEMBERED_IDS = 100_000


class Row(NamedTuple):
    columns: Columns
    cells: Sequence[Any]

    def filled(self) -> Json:
        """For each role that has one, its first filled cell."""
        found = {}
        cells = self.cells
        for position, role in self.columns.by_rising_rank:
            cell = cells[position]
            if cell not in _MISSING if isinstance(cell, str) else cell is not None and cell == cell:
                found[role] = cell
        return found


@dataclass(slots=True)
class Spelling:
    """How one file writes its values, and a count of what had to be made up for."""

    zone: tzinfo = UTC
    day_first: bool | None = None
    rounded_ids: bool = False
    utc_assumed: bool = False
    needs_time: bool = True
    repairs: Counter[str] = field(default_factory=Counter)
    _texts: dict[str, int] = field(default_factory=dict)  # by id, for ids that look rounded

    def is_damaged(self, post_id: str, text: str) -> bool:
        """A few sound ids look rounded, so it takes a column of them, or two texts under one."""
        if not identity.looks_rounded(post_id):
            return identity.is_scientific(post_id)
        if len(self._texts) > _REMEMBERED_IDS:
            self._texts.clear()
        return self.rounded_ids or self._texts.setdefault(post_id, hash(text)) != hash(text)


def post(row: Row, spelling: Spelling) -> Post:
    """Map a row. A row that cannot be a post raises one of `values.MISSHAPEN`."""
    cell = row.filled()
    text, author, url = _text(row, cell), _handle(cell.get("author")), string(cell.get("url"))
    given = trusted = bare_id(cell.get("id"))
    if len(given) > identity.MAX_ID_LENGTH:
        given = ""
    if given and spelling.is_damaged(given, text):
        trusted = identity.recover(given, url, author)
        given = trusted or given
        outcome = "recovered from the URL" if trusted else "replaced by a derived key"
        spelling.repairs[f"ids damaged by a spreadsheet, {outcome}"] += 1
    if not spelling.needs_time:
        # Labels are joined back to the input on the id, and a key would show the stand-in time.
        given = string(cell["id"]) if given else identity.digest(author, text)

    platform = identity.platform_named(string(cell.get("platform"))) or row.columns.platform
    created_at = _time(row, cell, trusted if platform == "x" else "", spelling)
    if url and not given:
        given = trusted = identity.id_in_url(url, author, created_at)
    author_id = bare_id(cell.get("author_id"))
    key, revision = identity.row_key(trusted, url, created_at, author or author_id, text), 0
    if "history" in cell and key == trusted:
        key, revision = identity.version(key, re.findall(r"[0-9]{15,20}", str(cell["history"])))
    repost_of, reply_to = bare_id(cell.get("repost_of")), bare_id(cell.get("reply_to"))
    marked = (
        repost_of not in _FALSE
        or ("is_repost" in cell and str(cell["is_repost"]).lower() not in _FALSE)
        or ("kind" in cell and str(cell["kind"]).lower() in _REPOST_KINDS)
    )
    return Post(
        platform=platform or identity.platform_of(trusted, url, created_at),
        key=key,
        id=given or key,
        revision=revision,
        created_at=created_at,
        text=text,
        author=author,
        author_id=author_id and _sound(author_id),
        url=url,
        is_repost=marked or text.startswith("RT @"),
        repost_of=repost_of and _sound(repost_of),
        reply_to=reply_to and _sound(reply_to),
        links=_links(cell["links"], text) if "links" in cell else values.links_in(text),
        hashtags=_tags(cell["hashtags"], text) if "hashtags" in cell else values.hashtags_in(text),
        likes=count(cell.get("likes")),
        reposts=count(cell.get("reposts")),
        replies=count(cell.get("replies")),
    )


def lacks_zone(row: Row, day_first: bool | None) -> bool:
    """Whether the row's time would be another if it were taken to be in another zone."""
    try:
        written = _written_time(row, row.filled())
        zones = (UTC, timezone.max)
        return (
            not row.columns.in_utc and len({moment(written, zone, day_first) for zone in zones}) > 1
        )
    except values.MISSHAPEN:
        return False


def bare_id(cell: object) -> str:
    """An id without what exporters add to keep spreadsheets from rounding it."""
    if cell is None:
        return ""
    given = string(cell)
    found = not given.isdigit() and _WRAPPED_ID.fullmatch(given)
    return found[1] or found[2] if found else given


def _sound(other_id: str) -> str:
    """A damaged id of an account or another post would make many of them one."""
    return "" if other_id in _FALSE or identity.is_scientific(other_id) else other_id


def _text(row: Row, cell: Json) -> str:
    # Somebody may well post the word "None", so the text column's own cell is the last resort.
    written = cell.get("text", row.cells[row.columns.roles["text"][-1]])
    if not isinstance(written, (str, list)):
        written = string(written)
    text = values.readable(_as_posted(written) if isinstance(written, str) else written)
    return text.replace("\\n", "\n").strip() if row.columns.tool == TWARC_CSV else text


def _as_posted(text: str) -> str:
    """Undo what a script did on the way to the table."""
    if not (text.startswith("b") or "<" in text) or len(text) > values.MAX_TEXT_LENGTH:
        return text
    if text.startswith("<p>") and text.endswith("</p>"):  # Mastodon's content
        return mastodon.plain(text)[0]
    if text.startswith(("b'", 'b"')) and _PRINTED_BYTES.fullmatch(text):  # Python's text.encode()
        return (
            text[2:-1].encode().decode("unicode_escape").encode("latin-1").decode(errors="replace")
        )
    if "<U+" in text:  # R on Windows
        return _R_ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    return text


def _handle(cell: object) -> str:
    """Scrapers' tables may hold a whole user, as Python prints it, in the one cell."""
    name = string(cell)
    found = ":" in name and _PRINTED_USER.search(name)
    return found[1] if found else name.removeprefix("@")


def _time(row: Row, cell: Json, x_id: str, spelling: Spelling) -> datetime:
    if not spelling.needs_time:
        return NO_TIME
    zone = UTC if row.columns.in_utc else spelling.zone
    try:
        return moment(_written_time(row, cell), zone, spelling.day_first)
    except values.MISSHAPEN:
        minted = identity.snowflake_time(x_id)
        # A time that is there but absurd puts the whole row in doubt.
        if minted is None or "time" in cell:
            raise
    found = values.plausible(minted)
    spelling.repairs["times taken from the post's id"] += 1
    return found


def _written_time(row: Row, cell: Json) -> object:
    if parts := row.columns.time_parts:
        year, month, day, hour, minute, second, *_ = (
            *[int(float(row.cells[position])) for position in parts],
            *(0, 0, 0),
        )
        return datetime(year, month, day, hour, minute, second)  # noqa: DTZ001
    if "clock" in cell:
        date, clock = str(cell.get("time", "")).removesuffix(" 00:00:00"), str(cell["clock"])
        if _WHOLE_TIME.search(clock):
            return clock
        if date and ":" not in date:
            return f"{date} {clock}"
    return cell.get("time")


def _links(cell: object, text: str) -> tuple[str, ...]:
    return values.links(_URL.findall(str(cell))) or values.links_in(text)


def _tags(cell: object, text: str) -> tuple[str, ...]:
    """Tags with any separator. Where the cell holds objects or escapes, the text serves better."""
    listed = str(cell).removeprefix("c(")  # as R prints a list
    is_plain = "{" not in listed and "\\" not in listed
    return values.hashtags(_WORD.findall(listed) if is_plain else ()) or values.hashtags_in(text)
