"""Which posts a number is about. Every filtered read takes a `Selection`, and so they all agree.

To open the posts behind a number, narrow the selection that gave it with `dataclasses.replace`:

    a day         first=day, last=day         a word       words=(*words, spike.term)
    an hour       hour=point.start            an account   account=account.id
    a claim       claim="5_2"                 a platform   platform="x"
"""

import re
from dataclasses import KW_ONLY, dataclass, replace
from datetime import UTC, date, datetime
from typing import Any

from claimwatch.analytics.accounts.outliers import OUTLIERS
from claimwatch.analytics.sql import IN_DAYS
from claimwatch.classifiers.taxonomy import CLAIMS, FAMILIES, HATE_TARGETS, NO_CLAIM, STANCES
from claimwatch.errors import UserError
from claimwatch.store.rollups import ACCOUNT
from claimwatch.times import storable_range

LONGEST_VALUE = 500
MOST_WORDS = 20
MOST_HOURS = 366 * 24

_EPOCH = date(1970, 1, 1).toordinal()
_CHOICES = {
    "claim": (*FAMILIES, *CLAIMS, NO_CLAIM),
    "stance": STANCES,
    "hate_target": HATE_TARGETS,
}
# An id is a platform and a name with a colon between, and either may hold more colons.
_ACCOUNTS = """(
    SELECT cityHash64(left(%(account)s, n - 1), substring(%(account)s, n + 1))
    FROM (SELECT arrayJoin(range(1, length(%(account)s) + 1)) AS n)
    WHERE substring(%(account)s, n, 1) = ':'
)"""
# Each filter as a condition on `current_posts`, and on `label_counts` where that can answer it.
_CONDITIONS: dict[str, tuple[str, str | None]] = {
    "hour": (
        "toUnixTimestamp(toStartOfHour(counted_at)) BETWEEN %(hour)s AND %(last_hour)s",
        "toUnixTimestamp(hour) BETWEEN %(hour)s AND %(last_hour)s",
    ),
    "platform": ("platform = %(platform)s",) * 2,
    "model": ("model = %(model)s",) * 2,
    "reposts": ("is_repost = %(reposts)s",) * 2,
    "claim": ("startsWith(claim, %(claim)s)",) * 2,
    "stance": ("stance = %(stance)s",) * 2,
    "scored": ("(not_scored IS NULL) = %(scored)s", "(not_scored = '') = %(scored)s"),
    "contrarian": (
        "contrarian = %(contrarian)s",
        f"claim != '' AND (claim != '{NO_CLAIM}') = %(contrarian)s",
    ),
    "hate": ("hate = %(hate)s", "hate != '' AND (hate != 'none') = %(hate)s"),
    "hate_target": ("hate_target = %(hate_target)s", "hate = %(hate_target)s"),
    "words": ("hasAll(terms, %(words)s)", None),
    "account": (
        "(lowerUTF8(author_id) = lowerUTF8(%(account)s)"
        f" OR (%(is_id)s AND {ACCOUNT} IN {_ACCOUNTS})"
        " OR (NOT %(is_id)s AND lowerUTF8(author) = lowerUTF8(%(account)s)))",
        None,
    ),
    "mention": ("has(mentions, %(mention)s)", None),
    "search": ("positionCaseInsensitiveUTF8(text, %(search)s) > 0", None),
    "outliers": (f"({ACCOUNT} IN (SELECT arrayJoin({OUTLIERS}))) = %(outliers)s", None),
}
# The same for ASCII, but quicker, and for a part of one word the text's index has the answer.
_ASCII_SEARCH = "lower(text) LIKE %(pattern)s"


@dataclass(frozen=True)
class Selection:
    """A post must meet every filter. None or empty is no filter, and a bad one is a UserError.

    A flag keeps only such posts when True, and only the others when False. A post whose label is
    unknown is neither contrarian nor not, and likewise for hate.
    """

    dataset: str
    first: date | None = None  # UTC days, both included
    last: date | None = None
    _: KW_ONLY
    hour: datetime | None = None  # any moment in it; UTC if it has no zone
    hours: int = 1  # in a row, of which `hour` is the first
    platform: str | None = None
    model: str | None = None  # a version, as in `Figures.models`
    claim: str | None = None  # "5_2", the family "5", or "0_0"
    stance: str | None = None
    scored: bool | None = None
    contrarian: bool | None = None
    hate: bool | None = None
    hate_target: str | None = None
    words: tuple[str, ...] = ()  # terms, as `words` lists them
    account: str | None = None  # an `Account.id`, a handle, or the platform's id for it
    mention: str | None = None  # a handle that the text names with an @
    search: str | None = None  # anywhere in the text, in any case
    reposts: bool | None = None
    # Judged over the whole dataset, so that narrowing the days cannot change who is one.
    outliers: bool | None = None

    def __post_init__(self) -> None:
        storable_range(self.first, self.last)
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) and value not in choices:
                raise UserError(f"{name} must be one of: {', '.join(choices)}.")
        if not 1 <= self.hours <= (MOST_HOURS if self.hour else 1):
            raise UserError(f"hours goes with hour, and is from 1 to {MOST_HOURS:,}.")
        if len(self.words) > MOST_WORDS:
            raise UserError(f"A filter can have at most {MOST_WORDS} words.")
        for text in (*vars(self).values(), *self.words):
            if isinstance(text, str) and len(text) > LONGEST_VALUE:
                raise UserError(f"A filter can have at most {LONGEST_VALUE} characters.")
            if isinstance(text, str) and text.encode(errors="replace").decode() != text:
                raise UserError("A filter must be valid Unicode.")

    @property
    def filters(self) -> list[str]:
        """The names of those in use, apart from the dataset and the days."""
        return [name for name in _CONDITIONS if getattr(self, name) not in (None, "", (), [])]

    @property
    def where(self) -> str:
        """A condition on `current_posts`. Pass `values` with it, and shadow none of its columns."""
        return " AND ".join([IN_DAYS, *map(self._on_posts, self.filters)])

    def where_also(self, days: str) -> str:
        """`where`, but on these other days too, at any hour."""
        hour = f" AND {_CONDITIONS['hour'][0]}" if self.hour else ""
        times = f"dataset = %(dataset)s AND (({IN_DAYS}{hour}) OR day IN {days})"
        others = (self._on_posts(name) for name in self.filters if name != "hour")
        return " AND ".join([times, *others])

    @property
    def where_counted(self) -> str | None:
        """The same on `label_counts`, or None if that lacks something which a filter needs."""
        conditions = [_CONDITIONS[name][1] for name in self.filters]
        return " AND ".join([IN_DAYS, *filter(None, conditions)]) if all(conditions) else None

    @property
    def values(self) -> dict[str, Any]:
        first, last = storable_range(self.first, self.last)
        values = {name: getattr(self, name) for name in self.filters}
        if self.hour:
            seconds = int(self.hour.replace(tzinfo=self.hour.tzinfo or UTC).timestamp())
            values["hour"] = seconds - seconds % 3600
            values["last_hour"] = values["hour"] + 3600 * (self.hours - 1)
            start, end = storable_range(_day_of(values["hour"]), _day_of(values["last_hour"]))
            first, last = max(first, start), min(last, end)
        if self.words:
            values["words"] = [word.strip().lower() for word in self.words]
        if self.search:
            values["pattern"] = "%" + re.sub(r"[%_\\]", r"\\\g<0>", self.search.lower()) + "%"
        if self.mention:
            values["mention"] = self.mention.removeprefix("@").lower()
        if self.account:
            values["account"] = self.account.removeprefix("@") or self.account
            values["is_id"] = ":" in self.account
        return values | {"dataset": self.dataset, "first": first, "last": last}

    def between(self, first: date | None, last: date | None) -> "Selection":
        """The same filters on other days."""
        return replace(self, first=first, last=last, hour=None, hours=1)

    def _on_posts(self, name: str) -> str:
        is_ascii_search = name == "search" and str(self.search).isascii()
        return _ASCII_SEARCH if is_ascii_search else _CONDITIONS[name][0]


def _day_of(seconds: int) -> date:
    return date.fromordinal(min(max(_EPOCH + seconds // 86_400, 1), date.max.toordinal()))
