"""A time in any usual spelling, read without guessing."""

import re
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import lru_cache

from claimwatch.ingest.formats.values import plausible

_NUMBER = re.compile(r"([0-9]{5,19})(?:[.,][0-9]+)?")
_YEAR_LAST = re.compile(r"([0-9]{1,2})[/.-] ?([0-9]{1,2})[/.-] ?([0-9]{4}|[0-9]{2})(?![0-9])")
_X_V1 = re.compile(r"\w{3} \w{3} \d\d [\d:]{8} [+-]\d{4} \d{4}")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001  (a spreadsheet's times have no zone)
# Only names with one meaning: CST, IST and BST each have several.
_ZONE_HOURS = {
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "JST": 9,
    "AEST": 10,
    "AEDT": 11,
    "EST": -5,
    "EDT": -4,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
}


def moment(value: object, zone: tzinfo = UTC, day_first: bool | None = None) -> datetime:
    """The time in UTC. `zone` is for values that carry none, `day_first` for 03/04/2022."""
    if isinstance(value, datetime):
        found = value
    elif isinstance(value, date):
        found = datetime.fromordinal(value.toordinal())
    elif text := "" if value is None else str(value).strip():
        found = _parse(text, zone, day_first)
    else:
        raise ValueError("the time is missing")
    return plausible(found if found.tzinfo else found.replace(tzinfo=zone))


def year_last(value: object) -> re.Match[str] | None:
    """The three numbers of a date like 03/04/2022, whose order the date alone may not show."""
    found = _YEAR_LAST.search(value) if isinstance(value, str) else None
    return None if not found or found.string[: found.start()][-1:].isdigit() else found


def _parse(text: str, zone: tzinfo, day_first: bool | None) -> datetime:
    number = _NUMBER.fullmatch(text)
    if number and len(number[1]) not in (8, 12, 14):  # those are 20220304 and the like
        return _from_number(float(text.replace(",", ".")))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    if _X_V1.fullmatch(text):
        return datetime.strptime(text, "%a %b %d %H:%M:%S %z %Y")
    try:
        return _spelled_out(text[:100], zone, day_first)
    except (ValueError, OverflowError) as error:
        raise ValueError(f"cannot read the time {text[:60]!r}: {error}") from None


def _from_number(number: float) -> datetime:
    if number < 100_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400, 3))
    while number > 1e11:  # milli-, micro- and nanoseconds
        number /= 1000
    return datetime.fromtimestamp(number, UTC)


def _spelled_out(text: str, zone: tzinfo, day_first: bool | None) -> datetime:
    if found := year_last(text):
        # Put in ISO order here, because dateutil swaps day and month when the order given fails.
        first, second, year = map(int, found.groups())
        if year < 100 and "-" in found[0]:
            raise ValueError("the year could be first or last")
        if day_first is None:
            if first != second and max(first, second) <= 12:
                raise ValueError(
                    "the day could be first or second; pass --day-first or --month-first"
                )
            day_first = first > 12
        day, month = (first, second) if day_first else (second, first)
        iso = date(year + 2000 if year < 100 else year, month, day)
        text = f"{text[: found.start()]}{iso}{text[found.end() :]}"
        try:
            return datetime.fromisoformat(re.sub(r",? (?=\d:)", " 0", text))
        except ValueError:
            pass
    return _free_form(text, zone)


@lru_cache(maxsize=1024)
def _free_form(text: str, zone: tzinfo) -> datetime:
    from dateutil import parser

    def named_zone(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        if name in _ZONE_HOURS:
            return timezone(timedelta(hours=_ZONE_HOURS[name]))
        if name and zone is UTC:
            raise ValueError(f"the zone {name} is unknown or has several meanings; pass --timezone")
        return None

    # dateutil reads "GMT+2" as two hours west, and X's own pages put a dot before the clock.
    text = re.sub(r"(?:GMT|UTC) ?(?=[+-]\d)|·", " ", text)
    found = parser.parse(text, default=datetime.min, tzinfos=named_zone)  # noqa: DTZ901
    # It also fills in whatever is missing, which shows as a difference between two defaults.
    if 1 in (found.year, found.day):
        other = parser.parse(text, default=datetime.max, tzinfos=named_zone)  # noqa: DTZ901
        if other.date() != found.date():
            raise ValueError("it is not a whole date")
    return found
