"""Reviewed posts as labelled examples, for training a model or scoring one."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from claimwatch.analytics.reviews.review import LABELS, Review
from claimwatch.analytics.selection import Selection
from claimwatch.store.connection import Store
from claimwatch.store.reviews import STANDING, VERSION

Origin = Literal["queue", "audit"]

_REVIEWED = f"""
SELECT
    platform, key, id, text, model, model_claim, audit, reviewer, reviewed_at,
    {", ".join(LABELS)}
FROM (
    SELECT {VERSION}, id, text, model, claim AS model_claim FROM current_posts
    WHERE {{where}} AND (platform, key) IN (SELECT platform, key {STANDING})
) AS held
JOIN (SELECT * {STANDING}) AS given USING ({VERSION})
ORDER BY reviewed_at, platform, key
"""


@dataclass(frozen=True)
class Reviewed:
    platform: str
    key: str
    id: str
    text: str
    model: str  # that has labelled the post now
    model_claim: str | None
    audit: str | None  # None for a review from the queue
    reviewer: str | None
    reviewed_at: datetime
    review: Review

    def row(self) -> dict[str, Any]:
        """Flat, for JSON Lines and frames."""
        return {k: v for k, v in vars(self).items() if k != "review"} | vars(self.review)


def reviewed(store: Store, selection: Selection, origin: Origin | None = None) -> list[Reviewed]:
    """Oldest review first. The selection's labels are the model's."""
    found = []
    for row in store.rows(_REVIEWED.format(where=selection.where), **selection.values):
        if origin in (None, "audit" if row["audit"] else "queue"):
            review = Review.of_row(row)
            row |= {name: row[name] or None for name in ("audit", "reviewer")}
            found.append(
                Reviewed(**{k: v for k, v in row.items() if k not in LABELS}, review=review)
            )
    return found


EXAMPLE_COLUMNS = ("text", "contrarian", "claim", "stance", "hate", "hate_target")


def examples(reviews: list[Reviewed]) -> list[dict[str, object]]:
    """One row a post, with the latest word on each label. Posts with no label are left out."""
    rows: dict[tuple[str, str], dict[str, object]] = {}
    for each in reviews:
        review = each.review
        row = rows.setdefault((each.platform, each.key), dict.fromkeys(EXAMPLE_COLUMNS))
        row["text"] = each.text
        # A bare yes or no keeps a claim that agrees with it.
        if review.claim or review.contrarian not in (None, row["contrarian"]):
            row |= {"contrarian": review.contrarian, "claim": review.claim}
        if review.stance:
            row["stance"] = review.stance
        if review.hate is not None:
            row |= {"hate": review.hate, "hate_target": review.hate_target}
    return [row for row in rows.values() if any(row[n] is not None for n in EXAMPLE_COLUMNS[1:])]
