"""Ranges of days, and how a time is written out."""

from datetime import date

from claimwatch.errors import UserError

_EARLIEST, _LATEST = date(1970, 1, 1), date(2105, 1, 1)  # within ClickHouse's Date and DateTime


def storable_range(first: date | None, last: date | None) -> tuple[date, date]:
    """Both ends as days that SQL can hold. None is an open end."""
    if first and last and first > last:
        raise UserError(f"The range starts ({first}) after it ends ({last}).")
    first, last = (
        min(max(day, _EARLIEST), _LATEST) for day in (first or date.min, last or date.max)
    )
    return first, last


def date_text(value: date) -> str:
    return value.isoformat().replace("+00:00", "Z")
