"""Unusually active accounts, the share of unique content, and shares that they cannot sway."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from claimwatch.analytics.accounts.outliers import FEWEST_POSTS, SIZES
from claimwatch.analytics.accounts.selection import IN_DAYS, NAME, WORDING
from claimwatch.analytics.selection import Selection
from claimwatch.store.connection import Store
from claimwatch.store.rollups import ACCOUNT

_MAIN_CLAIMS = 3

_SIZES = SIZES.format(where=IN_DAYS)
_CENSUS = (
    f"SELECT {FEWEST_POSTS} AS fewest, spread.1 AS sizes, spread.2 AS accounts FROM ({_SIZES})"
)
_OUTLIERS = f"SELECT account FROM ({_SIZES}) WHERE n >= %(fewest)s"
_ACCOUNTS = f"""
SELECT
    any(identity) AS id,
    argMax(name, counted_at) AS author,
    any(network) AS platform,
    count() AS posts,
    countIf(is_repost) AS reposts,
    uniqExact(wording) AS distinct_texts,
    count(verdict) AS scored,
    if(scored > 0, countIf(verdict), NULL) AS contrarian,
    contrarian / scored AS contrarian_share,
    sumMapIf(map(ifNull(claim, ''), toUInt64(1)), ifNull(verdict, false)) AS claims,
    uniqExact(day) AS active_days
FROM (
    SELECT
        {ACCOUNT} AS account, {NAME} AS name, platform AS network, {WORDING} AS wording,
        concat(platform, ':', if(author_id != '', author_id, lower(author))) AS identity,
        contrarian AS verdict, claim, is_repost, counted_at, day
    FROM current_posts
    WHERE {{where}} AND account IN (
        SELECT account FROM ({SIZES}) WHERE n >= %(fewest)s ORDER BY n DESC, account LIMIT %(top)s
    )
)
GROUP BY account ORDER BY posts DESC, author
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


def census(store: Store, days: dict[str, Any], fewest: int | None = None) -> Census:
    """`fewest` replaces the usual number of posts that makes an outlier."""
    (found,) = store.rows(_CENSUS, **days)
    fewest = fewest or found["fewest"]
    spread = dict(zip(found["sizes"], found["accounts"], strict=True))
    busy = {size: accounts for size, accounts in spread.items() if size >= fewest}
    posts = sum(size * accounts for size, accounts in busy.items())
    return Census(sum(spread.values()), fewest, sum(busy.values()), posts)


def outliers(store: Store, days: dict[str, Any], fewest: int, top: int) -> list[Account]:
    return most_active(store, Selection(**days), top, fewest)


def most_active(
    store: Store, selection: Selection, top: int = 20, fewest: int = 1
) -> list[Account]:
    """Accounts by their posts in the selection. All their figures are of those posts."""
    sql = _ACCOUNTS.replace("{where}", selection.where)
    rows = store.rows(sql, **selection.values, fewest=fewest, top=top)
    for row in rows:
        ranked = sorted(row["claims"].items(), key=lambda claim: -claim[1])
        row["claims"] = dict(ranked[:_MAIN_CLAIMS])
    return [Account(**row) for row in rows]


def unique_content(store: Store, days: dict[str, Any]) -> list[UniqueContent]:
    return [UniqueContent(**row) for row in store.rows(_UNIQUE, **days)]


def shares(store: Store, days: dict[str, Any], fewest: int) -> list[Shares]:
    """The whole range first, and then each day."""
    return [Shares(row.pop("date"), **row) for row in store.rows(_SHARES, **days, fewest=fewest)]
