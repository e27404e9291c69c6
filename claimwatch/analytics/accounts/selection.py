"""The posts of a stretch of time, and what makes two of them one account's or one text."""

from datetime import date, datetime
from typing import Any

from claimwatch.times import storable_range

NAME = "if(author != '', author, author_id)"
WORDING = "wording_hash"

IN_DAYS = "dataset = %(dataset)s AND day BETWEEN %(first)s AND %(last)s"


def days(dataset: str, first: date | None, last: date | None) -> dict[str, Any]:
    """The values of IN_DAYS."""
    first, last = storable_range(first, last)
    return {"dataset": dataset, "first": first, "last": last}


def seconds(moment: datetime) -> int:
    """For SQL, where a time written out would be read in the server's zone."""
    return int(moment.timestamp())
