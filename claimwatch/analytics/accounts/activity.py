"""Unusually active accounts, the share of unique content, and shares that they cannot sway."""

from dataclasses import dataclass
from datetime import date

from claimwatch.analytics.accounts.outliers import FEWEST_POSTS, SIZES, SPREAD
from claimwatch.analytics.selection import Selection
from claimwatch.analytics.sql import IN_DAYS, NAME, WORDING
from claimwatch.store.connection import Store
from claimwatch.store.rollups import ACCOUNT

_MAIN_CLAIMS = 3
_NAMES_A_STATEMENT = 5000  # a server refuses a statement of over 256 KiB

_SIZES = SIZES.format(where=IN_DAYS)
_CENSUS = f"""
SELECT {FEWEST_POSTS} AS fewest, spread.1 AS sizes, spread.2 AS numbers
FROM ({SPREAD.format(where=IN_DAYS)})
"""
_OUTLIERS = f"SELECT account FROM ({_SIZES}) WHERE n >= %(fewest)s"
_ACCOUNTS = f"""
SELECT
    account,
    max(day) AS last_day,
    count() AS posts,
    countIf(is_repost) AS reposts,
    uniqExact({WORDING}) AS distinct_texts,
    count(verdict) AS scored,
    if(scored > 0, countIf(verdict), NULL) AS contrarian,
    contrarian / scored AS contrarian_share,
    sumMapIf(map(ifNull(claim, ''), toUInt64(1)), ifNull(verdict, false)) AS claims,
    uniqExact(day) AS active_days
FROM (
    SELECT {ACCOUNT} AS account, {WORDING}, contrarian AS verdict, claim, is_repost, day
    FROM current_posts
    WHERE {{where}} AND account IN (
        SELECT account FROM ({SIZES}) WHERE n >= %(fewest)s ORDER BY n DESC, account LIMIT %(top)s
    )
)
GROUP BY account
"""
# Names are slow to read, so only on each account's last day.
_NAMES = f"""
SELECT
    {ACCOUNT} AS account, any(platform) AS network, argMax({NAME}, counted_at) AS name,
    any(concat(platform, ':', if(author_id != '', author_id, lower(author)))) AS identity
FROM current_posts WHERE {{where}} AND day IN %(days)s AND account IN %(accounts)s GROUP BY account
"""
_UNIQUE = f"""
SELECT
    label AS claim, count() AS posts, uniqExact(wording) AS distinct_texts,
    distinct_texts / posts AS unique_share, uniqExact(account) AS accounts
FROM (
    SELECT
        arrayJoin(['all', assumeNotNull(claim)]) AS label,
        {WORDING} AS wording, {ACCOUNT} AS account
    FROM current_posts WHERE {IN_DAYS} AND ifNull(contrarian, false) AND NOT is_repost
)
GROUP BY label ORDER BY label != 'all', posts DESC, label
"""
_SHARES = f"""
SELECT
    nullIf(day, toDate(0)) AS date,
    sum(n) AS scored,
    sum(hits) / scored AS contrarian_share,
    sumIf(hits, NOT outlier) / nullIf(sumIf(n, NOT outlier), 0) AS without_outliers,
    avg(hits / n) AS once_a_day
FROM (
    SELECT
        day, {ACCOUNT} AS account, account IN ({_OUTLIERS}) AS outlier,
        count() AS n, countIf(contrarian) AS hits
    FROM current_posts WHERE {IN_DAYS} AND contrarian IS NOT NULL GROUP BY day, account
)
GROUP BY day WITH ROLLUP HAVING scored > 0 ORDER BY date NULLS FIRST
"""


@dataclass(frozen=True)
class Census:
    accounts: int
    fewest_posts: int  # that make an account an outlier
    outliers: int
    outlier_posts: int


@dataclass(frozen=True)
class Account:
    id: str  # for `Selection.account`, since a handle can change hands
    author: str
    platform: str
    posts: int
    reposts: int
    distinct_texts: int
    scored: int
    contrarian: int | None
    contrarian_share: float | None  # of scored posts
    claims: dict[str, int]  # its main ones, commonest first
    active_days: int


@dataclass(frozen=True)
class UniqueContent:
    claim: str  # or "all" contrarian posts. Reposts are left out, being copies by design.
    posts: int
    distinct_texts: int
    unique_share: float
    accounts: int


@dataclass(frozen=True)
class Shares:
    day: date | None  # None for the whole range
    scored: int
    contrarian_share: float
    without_outliers: float | None
    once_a_day: float  # each account weighs one on each day that it posted


def census(store: Store, days: Selection, fewest: int | None = None) -> Census:
    """`fewest` replaces the usual number of posts that makes an outlier."""
    (found,) = store.rows(_CENSUS, **days.values)
    fewest = fewest or found["fewest"]
    spread = dict(zip(found["sizes"], found["numbers"], strict=True))
    busy = {size: accounts for size, accounts in spread.items() if size >= fewest}
    posts = sum(size * accounts for size, accounts in busy.items())
    return Census(sum(spread.values()), fewest, sum(busy.values()), posts)


def most_active(
    store: Store, selection: Selection, top: int = 20, fewest: int = 1
) -> list[Account]:
    """Accounts by their posts in the selection. All their figures are of those posts."""
    where, values, found = selection.where, selection.values, []
    rows = store.rows(_ACCOUNTS.format(where=where), **values, fewest=fewest, top=top)
    rows.sort(key=lambda row: row["last_day"])
    for first in range(0, len(rows), _NAMES_A_STATEMENT):
        some = {row.pop("account"): row for row in rows[first : first + _NAMES_A_STATEMENT]}
        days = sorted({row.pop("last_day") for row in some.values()})
        for named in store.rows(_NAMES.format(where=where), **values, days=days, accounts=[*some]):
            row = some[named["account"]]
            ranked = sorted(row.pop("claims").items(), key=lambda claim: -claim[1])
            who = named["identity"], named["name"], named["network"]
            found.append(Account(*who, **row, claims=dict(ranked[:_MAIN_CLAIMS])))
    return sorted(found, key=lambda account: (-account.posts, account.author))


def unique_content(store: Store, days: Selection) -> list[UniqueContent]:
    return [UniqueContent(**row) for row in store.rows(_UNIQUE, **days.values)]


def shares(store: Store, days: Selection, fewest: int) -> list[Shares]:
    """The whole range first, and then each day."""
    return [
        Shares(row.pop("date"), **row) for row in store.rows(_SHARES, **days.values, fewest=fewest)
    ]
