"""The posts of a stretch of time, and what makes two of them one account's or one text."""

from datetime import date, datetime
from typing import Any

from claimwatch.times import storable_range

NAME = "if(author != '', author, author_id)"
MENTION = r"\\B@(\\w+(?:[.-]\\w+)*(?:@[\\w.-]*\\w)?)"
# Networks shorten each copy of a link differently, and one reply is often sent to many people.
_OWN_WORDS = (
    rf"trimBoth(replaceRegexpAll(text, '(?:\\s|https?://\\S*|(?:^RT )?{MENTION}:?)+', ' '))"
)
WORDING = f"cityHash64(lowerUTF8(if({_OWN_WORDS} = '', text, {_OWN_WORDS})))"

IN_DAYS = "dataset = %(dataset)s AND day BETWEEN %(first)s AND %(last)s"


def days(dataset: str, first: date | None, last: date | None) -> dict[str, Any]:
    """The values of IN_DAYS."""
    first, last = storable_range(first, last)
    return {"dataset": dataset, "first": first, "last": last}


def seconds(moment: datetime) -> int:
    """For SQL, where a time written out would be read in the server's zone."""
    return int(moment.timestamp())
