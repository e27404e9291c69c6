"""Contrarian posts to quote: a typical one for each claim, the commonest claims first."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from claimwatch.analytics.selection import Selection
from claimwatch.analytics.sql import NAME, WORDING
from claimwatch.store.connection import Store
from claimwatch.store.reviews import VERSION

MOST_EXAMPLES = 6
_SUREST = 25  # of each claim's posts, among which the most typical is chosen

_VERDICTS = f"""
SELECT
    {VERSION}, argMax(contrarian, reviewed_at) AS verdict,
    argMax(if(claim IN ('', '0_0'), NULL, claim), reviewed_at) AS given_claim,
    argMax(hate, reviewed_at) AS given_hate
FROM reviews FINAL WHERE dataset = %(dataset)s AND NOT withdrawn GROUP BY ALL
"""
# The terms that set a claim's posts apart from the other contrarian ones.
_TYPICAL = """
WITH flagged AS (SELECT claim, terms FROM current_posts WHERE {where} AND contrarian)
SELECT claim, term FROM (
    SELECT claim, term, count() AS uses, sum(uses) OVER (PARTITION BY term) AS all_uses
    FROM flagged ARRAY JOIN terms AS term GROUP BY claim, term
)
ORDER BY uses * uses / all_uses DESC, term LIMIT 10 BY claim
"""
# A reviewer's word outranks the model's, for every copy of a text.
_CANDIDATES = f"""
SELECT
    argMin((text, day, {NAME}, url), (verdict IS NULL, is_repost, counted_at, key)) AS post,
    any(terms) AS words,
    coalesce(max(given_claim), max(claim)) AS about,
    count(given_claim) > 0 AS confirmed,
    coalesce(max(given_hate), max(hate), false) AS hateful,
    count() AS copies,
    max(p_contrarian) AS score
FROM (SELECT *, {WORDING} AS wording FROM current_posts WHERE {{where}} AND contrarian) AS flagged
LEFT JOIN ({_VERDICTS}) AS verdicts USING ({VERSION})
GROUP BY wording HAVING ifNull(min(verdict), true)
ORDER BY hateful, confirmed DESC, score DESC, wording LIMIT {_SUREST} BY about
"""


@dataclass(frozen=True)
class Example:
    text: str
    day: date
    author: str
    url: str
    claim: str
    confirmed: bool  # a reviewer gave it this claim
    hateful: bool
    copies: int


def examples(store: Store, selection: Selection, claims: dict[str, int]) -> list[Example]:
    """`claims` counts the posts of each. A hateful post is quoted only for want of others."""
    typical, rows = (
        store.rows(sql.replace("{where}", selection.where), **selection.values)
        for sql in (_TYPICAL, _CANDIDATES)
    )
    marks = {(row["claim"], row["term"]) for row in typical}

    def merit(row: dict[str, Any]) -> tuple[bool, bool, int]:
        return (
            not row["hateful"],
            row["confirmed"],
            sum((row["about"], w) in marks for w in row["words"]),
        )

    by_claim: dict[str, list[Example]] = {}
    for row in sorted(rows, key=merit, reverse=True):
        text, day, author, url = row["post"]
        labels = row["about"], bool(row["confirmed"]), bool(row["hateful"]), row["copies"]
        by_claim.setdefault(row["about"], []).append(Example(text, day, author, url, *labels))
    ranked = sorted(
        (each.hateful, turn, -claims.get(claim, 0), claim)
        for claim, found in by_claim.items()
        for turn, each in enumerate(found)
    )
    return [by_claim[claim][turn] for _, turn, _, claim in ranked[:MOST_EXAMPLES]]
