"""Groups of accounts that post near-identical text within minutes of each other.

Comparing every pair of posts would take for ever. MinHash puts alike posts in the same bands, and
within a band each post is compared with the one before it in time.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from scipy.cluster.hierarchy import DisjointSet

from claimwatch.analytics.selection import Selection
from claimwatch.analytics.sql import IN_DAYS, NAME
from claimwatch.store.connection import Store
from claimwatch.store.posts import short_lists
from claimwatch.store.rollups import ACCOUNT

FEWEST_ACCOUNTS = 3
_FEWEST_TERMS = 6  # people write the same short remark by chance
_ALIKE = 0.6  # the Jaccard similarity of two posts' words and phrases
_BANDS = 8  # of two hashes each: posts that are just alike enough share one 97% of the time

_BANDED = f"""
SELECT
    platform, key, counted_at, {ACCOUNT} AS account, {NAME} AS name,
    arrayMap(term -> cityHash64(term), terms) AS hashes,
    arrayJoin(arrayMap(
        i -> cityHash64(
            i,
            arrayMin(arrayMap(hash -> intHash64(hash + 2 * i), hashes)),
            arrayMin(arrayMap(hash -> intHash64(hash + 2 * i + 1), hashes))
        ),
        range({_BANDS})
    )) AS band
FROM current_posts
WHERE {IN_DAYS} AND NOT is_repost AND name != '' AND length(terms) >= {_FEWEST_TERMS}
"""
_NEIGHBOURS = f"""
SELECT DISTINCT post, earlier FROM (
    SELECT
        (toUnixTimestamp(counted_at), toString(platform), key, account, name) AS post,
        hashes,
        lagInFrame(post) OVER in_band AS earlier,
        lagInFrame(hashes) OVER in_band AS earlier_hashes,
        length(arrayIntersect(hashes, earlier_hashes)) AS shared
    FROM ({_BANDED})
    WHERE band IN (
        SELECT band FROM ({_BANDED}) GROUP BY band
        HAVING count() >= {FEWEST_ACCOUNTS} AND min(account) != max(account)
    )
    WINDOW in_band AS (
        PARTITION BY band ORDER BY counted_at, key ROWS BETWEEN 1 PRECEDING AND CURRENT ROW
    )
)
WHERE post.1 - earlier.1 <= %(seconds)s
    AND shared >= {_ALIKE} * (length(hashes) + length(earlier_hashes) - shared)
SETTINGS max_bytes_before_external_group_by = 200000000, max_bytes_before_external_sort = 200000000,
    max_block_size = 4096
"""
_TEXTS = """
SELECT platform, key, text FROM current_posts WHERE dataset = %(dataset)s AND key IN %(keys)s
"""


@dataclass(frozen=True)
class Group:
    accounts: list[str]
    occasions: int  # on which exactly these accounts posted alike
    posts: int
    first: datetime
    last: datetime
    example: str


def groups(store: Store, days: Selection, within: timedelta, top: int) -> list[Group]:
    """Those that did it most often come first, and then the largest."""
    alike = DisjointSet()
    for row in store.rows(_NEIGHBOURS, **days.values, seconds=int(within.total_seconds())):
        pair = _Post(*row["post"]), _Post(*row["earlier"])
        for post in pair:
            alike.add(post)
        alike.merge(*pair)
    occasions: dict[frozenset[int], list[list[_Post]]] = defaultdict(list)
    for burst in sorted(map(sorted, alike.subsets())):
        if len(accounts := frozenset(post.account for post in burst)) >= FEWEST_ACCOUNTS:
            occasions[accounts].append(burst)
    ranked = sorted(occasions.items(), key=lambda group: (-len(group[1]), -len(group[0])))[:top]
    texts = {
        (row["platform"], row["key"]): row["text"]
        for keys in short_lists([bursts[0][0].key for _, bursts in ranked])
        for row in store.rows(_TEXTS, dataset=days.dataset, keys=keys)
    }
    return [
        Group(
            accounts=sorted({post.account: post.name for post in bursts[0]}.values()),
            occasions=len(bursts),
            posts=sum(map(len, bursts)),
            first=datetime.fromtimestamp(bursts[0][0].second, UTC),
            last=datetime.fromtimestamp(max(burst[-1].second for burst in bursts), UTC),
            example=texts.get((bursts[0][0].platform, bursts[0][0].key), ""),
        )
        for _, bursts in ranked
    ]


class _Post(NamedTuple):
    second: int
    platform: str
    key: str
    account: int
    name: str
