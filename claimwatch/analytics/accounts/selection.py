"""The posts of a stretch of time, and what makes two of them one account's or one text."""

from datetime import date, datetime
from typing import Any

from claimwatch.store.rollups import ACCOUNT
from claimwatch.times import storable_range

NAME = "if(author != '', author, author_id)"
MENTION = r"\\B@(\\w+(?:[.-]\\w+)*(?:@[\\w.-]*\\w)?)"
# Networks shorten each copy of a link differently, and one reply is often sent to many people.
_OWN_WORDS = (
    rf"trimBoth(replaceRegexpAll(text, '(?:\\s|https?://\\S*|(?:^RT )?{MENTION}:?)+', ' '))"
)
WORDING = f"cityHash64(lowerUTF8(if({_OWN_WORDS} = '', text, {_OWN_WORDS})))"

_SIZES = f"""
SELECT {ACCOUNT} AS account, count() AS n FROM current_posts
WHERE dataset = %(dataset)s AND {NAME} != '' GROUP BY account
"""
OUTLIERS = f"""
SELECT account FROM ({_SIZES}) WHERE n >= greatest(10, 3 * (
    SELECT arraySort(groupArray(n))[intDiv(3 * count() + 1, 4)] FROM ({_SIZES})
))
"""

IN_DAYS = "dataset = %(dataset)s AND day BETWEEN %(first)s AND %(last)s"


def days(dataset: str, first: date | None, last: date | None) -> dict[str, Any]:
    """The values of IN_DAYS."""
    first, last = storable_range(first, last)
    return {"dataset": dataset, "first": first, "last": last}


def seconds(moment: datetime) -> int:
    """For SQL, where a time written out would be read in the server's zone."""
    return int(moment.timestamp())
