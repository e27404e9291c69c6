"""The posts that wait for a review, those that would teach the most first."""

from typing import Any, Literal

from claimwatch.analytics.accounts.selection import WORDING
from claimwatch.analytics.posts import COLUMNS, Page
from claimwatch.analytics.selection import Selection
from claimwatch.store.connection import Store
from claimwatch.store.reviews import VERSION

Order = Literal["uncertain", "repeated", "newest"]

_ORDERS: dict[Order, str] = {
    "uncertain": "doubt ASC NULLS LAST, copies DESC",
    "repeated": "copies DESC, doubt ASC NULLS LAST",
    "newest": "latest DESC",
}
_REVIEWED = f"""
SELECT {VERSION} FROM reviews FINAL WHERE dataset = %(dataset)s AND audit = '' AND NOT withdrawn
"""
# The queue shows the model's labels, which an audit's reviewer must not have seen.
_AWAITED = f"""
SELECT {VERSION} FROM audit_frames AS frames
JOIN (SELECT id, last_ticket FROM audits FINAL WHERE dataset = %(dataset)s) AS draws ON audit = id
WHERE ticket <= last_ticket AND (audit, {VERSION}) NOT IN (
    SELECT audit, {VERSION} FROM reviews FINAL WHERE dataset = %(dataset)s AND NOT withdrawn
)
"""
# Each model has its own threshold, which the lowest score that it has flagged gives away.
_WAITING = f"""
WITH (
    SELECT minMap(map(toString(model), assumeNotNull(p_contrarian))) FROM posts
    WHERE dataset = %(dataset)s AND contrarian
) AS thresholds
SELECT
    argMin((platform, key), (is_repost, counted_at, platform, key)) AS post,
    count() AS copies,
    count() OVER () AS waiting,
    max(counted_at) AS latest,
    min(abs(p_contrarian - ifNull(nullIf(thresholds[model], 0), 0.5))) AS doubt
FROM (SELECT *, {WORDING} AS wording FROM current_posts WHERE {{where}} AND text != '')
WHERE wording NOT IN (
    SELECT {WORDING} FROM current_posts
    WHERE dataset = %(dataset)s AND ({VERSION}) IN ({_REVIEWED} UNION ALL {_AWAITED})
)
GROUP BY wording ORDER BY {{order}}, post LIMIT %(limit)s OFFSET %(offset)s
"""
_POSTS = f"""
SELECT {", ".join(COLUMNS)} FROM current_posts
WHERE dataset = %(dataset)s AND (platform, key) IN %(posts)s
"""


def queue(
    store: Store, selection: Selection, order: Order = "uncertain", limit: int = 50, offset: int = 0
) -> Page:
    """Each wording once, as its first post, with its number of `copies` in the selection.

    `uncertain` starts nearest the model's threshold. `count` is of the wordings that wait, and is
    0 past the end. A wording leaves the queue once any post of it is reviewed.
    """
    sql = _WAITING.replace("{where}", selection.where).replace("{order}", _ORDERS[order])
    waiting = store.rows(sql, **selection.values, limit=limit, offset=offset)
    if not waiting:
        return Page(0, [])
    copies = {tuple(row["post"]): row["copies"] for row in waiting}
    rows = store.rows(_POSTS, dataset=selection.dataset, posts=list(copies))
    posts = {(row["platform"], row["key"]): _post(row) for row in rows}
    listed = [posts[post] | {"copies": n} for post, n in copies.items() if post in posts]
    return Page(waiting[0]["waiting"], listed)


def _post(row: dict[str, Any]) -> dict[str, Any]:
    """The platform stays a string, since it is half of what `review.save` takes."""
    return {name: None if row[name] == "" and name != "platform" else row[name] for name in row}
