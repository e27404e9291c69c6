"""Values as sources spell them, made fit for a Post. A value past repair raises ValueError."""

import html
import json
import math
import re
import time
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from functools import lru_cache, wraps
from typing import Any, Concatenate, ParamSpec

from claimwatch.ingest.identity import MAX_ID_LENGTH
from claimwatch.records import Record, Rejected

Json = dict[str, Any]
Context = ParamSpec("Context")

MAX_TEXT_LENGTH = 100_000
MAX_RAW_LENGTH = 10_000  # of a rejected record, kept to show the user
# What a record of an unexpected shape raises when it is taken apart.
MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError)

_EARLIEST = datetime(1995, 1, 1, tzinfo=UTC).timestamp()
_TWO_DAYS = 2 * 86_400
# html.unescape alone also takes names with no semicolon, and would turn "?a=1&copy=2" into "©".
_ENTITY = re.compile(r"&(?:amp;)*(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});")
_HASHTAG = re.compile(r"#(?<![\w/&]#)(\w*[^\W\d]\w*)")
_LINK = re.compile(r"https?://[^\s<>\"]*[^\s<>\".,;:!?)']")
_COUNT = re.compile(r"([0-9]{1,3}(?:[,. \xa0\u202f][0-9]{3}){1,3}|[0-9]{1,12})(?:[.,]0{1,2})?")


def rejecting(
    read: Callable[Concatenate[Any, Context], Record],
) -> Callable[Concatenate[Any, Context], Record]:
    """Make a mapping return Rejected for a misshapen record, with no file or line yet."""

    @wraps(read)
    def guarded(record: Any, /, *args: Context.args, **kwargs: Context.kwargs) -> Record:
        try:
            return read(record, *args, **kwargs)
        except MISSHAPEN as error:
            return rejection(error, record)

    return guarded


def rejection(error: Exception, record: object) -> Rejected:
    if isinstance(error, KeyError):
        reason = f"the field {error} is missing"
    elif isinstance(error, ValueError):
        reason = str(error)
    else:
        reason = f"a field has an unexpected type ({error})"
    raw = record if isinstance(record, str) else json.dumps(record, ensure_ascii=False, default=str)
    return Rejected(file="", line=0, reason=_valid(reason[:500]), raw=_valid(raw[:MAX_RAW_LENGTH]))


def readable(text: object) -> str:
    """Valid UTF-8 with no NULs, one kind of line ending and HTML entities decoded."""
    if not isinstance(text, str):
        raise ValueError("the text is not a string")
    if len(text) > MAX_TEXT_LENGTH:
        raise ValueError(f"the text is longer than {MAX_TEXT_LENGTH:,} characters")
    if "&" in text:
        text = _ENTITY.sub(lambda entity: _unescape(entity[0]), text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return _valid(text).strip()


@lru_cache(maxsize=1024)
def _unescape(entity: str) -> str:
    # Exports of exports escape twice: "&amp;amp;".
    return html.unescape(re.sub(r"^&(?:amp;)+(?=.)", "&", entity))


def _valid(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:  # half of a surrogate pair
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace("\0", "")


def string(value: object) -> str:
    """A name, address or id, which JSON and spreadsheets may hold as a number."""
    if value is None:
        return ""
    if isinstance(value, str):
        return _valid(value).strip()
    if isinstance(value, bytes):
        return string(value.decode(errors="replace"))
    if isinstance(value, float):
        # Past 15 digits a float has lost the end of an id, and its exponent keeps that visible.
        return "" if math.isnan(value) else f"{value:.15g}"
    return "" if isinstance(value, dict | list) else str(value)


def identifier(value: object) -> str:
    """An id that must be there."""
    found = string(value)
    if not 0 < len(found) <= MAX_ID_LENGTH:
        raise ValueError(f"the id is empty or longer than {MAX_ID_LENGTH} characters")
    return found


def count(value: object) -> int | None:
    """An engagement count, or None where it is absent or only rough, like "1.2K"."""
    if type(value) is int:
        return value if 0 <= value < 2**31 else None
    if value is None:
        return None
    written = str(value).strip()
    if len(written) < 10 and written.isdecimal():
        return int(written)
    found = _COUNT.fullmatch(written)
    return count(int(re.sub(r"\D", "", found[1]))) if found else None


def plausible(moment: datetime) -> datetime:
    """The same moment in UTC, if a post could have been written then."""
    if not _EARLIEST <= moment.timestamp() <= time.time() + _TWO_DAYS:
        raise ValueError(f"the time {moment.isoformat()} is before 1995 or in the future")
    return moment.astimezone(UTC)


def hashtags(tags: Iterable[object]) -> tuple[str, ...]:
    return _distinct([string(tag).lstrip("#").lower() for tag in tags])


def links(urls: Iterable[object]) -> tuple[str, ...]:
    return _distinct(map(string, urls))


def hashtags_in(text: str) -> tuple[str, ...]:
    return _distinct(map(str.lower, _HASHTAG.findall(text))) if "#" in text else ()


def links_in(text: str) -> tuple[str, ...]:
    return _distinct(_LINK.findall(text)) if "://" in text else ()


def _distinct(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, values)))
