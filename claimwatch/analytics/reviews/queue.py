"""The posts that wait for a review, those that would teach the most first.

Most wordings have one post, so a summary of each would be as large as the dataset. A page's
wordings are chosen first, from narrow columns, and only their posts are then read.
"""

from typing import Any, Literal

from claimwatch.analytics.audit.sample import audits
from claimwatch.analytics.posts import COLUMNS, Page, post_of
from claimwatch.analytics.selection import Selection
from claimwatch.analytics.sql import WORDING
from claimwatch.store.connection import Store
from claimwatch.store.reviews import STANDING, VERSION

Order = Literal["uncertain", "repeated", "newest"]

_MARGIN = 16  # times as many posts are ranked as a page needs, since some are copies
# The queue shows the model's labels, which an audit's reviewer must not have seen.
_WAITING = f"""
FROM current_posts WHERE {{where}} AND {WORDING} NOT IN (
    SELECT cityHash64('')
    UNION ALL
    SELECT {WORDING} {STANDING} AND audit = ''
    UNION ALL
    SELECT {WORDING} FROM audit_frames
    WHERE ({{drawn}}) AND (audit, {VERSION}) NOT IN (SELECT audit, {VERSION} {STANDING})
)
"""
# Each model has its own threshold, which the lowest score that it has flagged gives away.
_DOUBT = """abs(ifNull(p_contrarian, 9) - ifNull(nullIf((
    SELECT minMap(map(toString(model), assumeNotNull(p_contrarian))) FROM posts
    WHERE dataset = %(dataset)s AND contrarian
)[model], 0), 0.5))"""
_ORDERS: dict[Order, str] = {
    "uncertain": f"ORDER BY {_DOUBT}",
    "repeated": f"GROUP BY {WORDING} ORDER BY count() DESC",
    "newest": "ORDER BY day DESC, counted_at DESC",
}
_COPIES = f"""
SELECT {WORDING} AS wording, count() AS copies,
    argMin((day, platform, key), (is_repost, counted_at, platform, key)) AS place
FROM current_posts WHERE {{where}} AND wording IN %(wordings)s GROUP BY wording
"""
_POSTS = f"""
SELECT {", ".join(COLUMNS)}, {WORDING} AS wording FROM current_posts
WHERE dataset = %(dataset)s AND (day, platform, key) IN %(places)s
"""


def queue(
    store: Store, selection: Selection, order: Order = "uncertain", limit: int = 50, offset: int = 0
) -> Page:
    """Each wording once, as its first post, with its number of `copies` in the selection.

    `uncertain` starts nearest the model's threshold. `count` is of the wordings that wait. A
    wording leaves the queue once any post of it is reviewed.
    """
    drawn = " OR ".join(
        f"(audit = '{audit.id}' AND ticket <= {audit.last_ticket})"
        for audit in audits(store, selection.dataset)
    )
    waiting, values = _WAITING.format(where=selection.where, drawn=drawn or 0), selection.values
    (total,) = store.rows(f"SELECT uniqExact({WORDING}) AS count {waiting}", **values)
    ranking = f"SELECT {WORDING} {waiting} {_ORDERS[order]}, {WORDING} LIMIT %(most)s"
    if not (wordings := _first(store, ranking, values, offset + limit)[offset:]):
        return Page(total["count"], [])
    found = store.rows(_COPIES.format(where=selection.where), **values, wordings=wordings)
    copies = {row["wording"]: row["copies"] for row in found}
    rows = found and store.rows(_POSTS, **values, places=[tuple(row["place"]) for row in found])
    # The platform stays a string, since it is half of what `review.save` takes.
    posts = {row["wording"]: post_of(row) | {"platform": row["platform"]} for row in rows}
    listed = [
        posts[each] | {"copies": copies[each]}
        for each in wordings
        if each in posts and each in copies
    ]
    return Page(total["count"], listed)


def _first(store: Store, ranking: str, values: dict[str, Any], wanted: int) -> list[int]:
    """The first distinct wordings. With DISTINCT, the engine would sort every post."""
    most = wanted * _MARGIN
    while True:
        ranked = [row[WORDING] for row in store.rows(ranking, **values, most=most)]
        if len(wordings := list(dict.fromkeys(ranked))) >= wanted or len(ranked) < most:
            return wordings[:wanted]
        most *= _MARGIN
