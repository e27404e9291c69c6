"""What an audit shows. docs/audit.md says why each rule is needed."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from claimwatch.analytics.audit.sample import ANSWERS, SMALLEST_SIZE, TICKET, Audit, audits
from claimwatch.analytics.prevalence import Estimate, Stratum, corrected_share, sample_share
from claimwatch.analytics.selection import Selection
from claimwatch.analytics.sql import IN_DAYS
from claimwatch.store import memo, rollups
from claimwatch.store.connection import Store

LEAST_COVERED = 0.95  # of a selection's scored posts, for an audit to speak for it

_AUDIT_COLUMNS = ("id", "first", "last", "drawn_at", "models")
_OWN_COLUMNS = (
    *("posts", "arrived", "drawn", "answered", "counted"),
    *("is_finished", "is_outdated", "model_share"),
)
# A row for each drawn post, and one for each group of the rest, from one reading of the posts.
_FRAME = "SELECT ticket FROM audit_frames WHERE audit = %(id)s"
_TALLY = f"""
SELECT
    ticket IN ({_FRAME} AND flagged) AS was_flagged,
    was_flagged OR ticket IN ({_FRAME} AND NOT flagged) AS framed,
    if(framed AND ticket <= %(last_ticket)s, ticket, NULL) AS place,
    count() AS posts
FROM (SELECT {TICKET} AS ticket FROM current_posts WHERE {{where}} AND contrarian IS NOT NULL)
GROUP BY ALL ORDER BY place
"""
_SCORED_DAYS = f"""
SELECT min(day) AS first, max(day) AS last FROM label_counts FINAL
WHERE {IN_DAYS} AND posts > 0 AND not_scored = ''
"""


@dataclass(frozen=True)
class Result:
    """It is about `posts`: those that could have been drawn, and are still held and scored."""

    audit: Audit
    posts: int
    arrived: int  # scored posts that it says nothing of: new, edited or first scored since the draw
    drawn: int
    answered: int
    counted: int  # the answers before the first drawn post that has none
    flagged: Stratum  # what the model called contrarian at the draw
    others: Stratum
    model_share: float | None  # at the draw
    corrected: Estimate | None  # None until SMALLEST_SIZE answers count
    reviews_alone: Estimate | None

    @property
    def is_finished(self) -> bool:
        return self.counted == self.drawn

    @property
    def is_outdated(self) -> bool:
        return self.posts < LEAST_COVERED * (self.posts + self.arrived)

    def row(self) -> dict[str, Any]:
        """Flat, for JSON Lines and frames."""
        row = {name: getattr(self.audit, name) for name in _AUDIT_COLUMNS}
        row |= {name: getattr(self, name) for name in _OWN_COLUMNS}
        for name, estimate in (("corrected", self.corrected), ("sample", self.reviews_alone)):
            for part in ("share", "low", "high"):
                row[f"{name}_{part}"] = getattr(estimate, part, None)
        for name, stratum in (("flagged", self.flagged), ("others", self.others)):
            row |= {f"{name}_{part}": n for part, n in vars(stratum).items()}
        return row


def result(store: Store, audit: Audit, within: Selection | None = None) -> Result:
    """A random sample's posts that meet a filter are a random sample of all that meet it."""
    within = within or Selection(audit.dataset, audit.first, audit.last)
    values = within.values | {"id": audit.id, "last_ticket": audit.last_ticket}
    rows = memo.rows(store, _TALLY.format(where=within.where), **values)
    given = {row["ticket"]: row["contrarian"] for row in store.rows(ANSWERS, **values)}
    sizes: Counter[bool] = Counter()
    for row in rows:
        sizes[row["was_flagged"]] += row["posts"] * row["framed"]
    drawn = [row for row in rows if row["place"] is not None]
    # Whoever leaves posts out leaves out the hard ones, so only an unbroken run is still random.
    counted = next((n for n, row in enumerate(drawn) if row["place"] not in given), len(drawn))
    answers = Counter((row["was_flagged"], given[row["place"]]) for row in drawn[:counted])
    flagged, others = (
        Stratum(sizes[flag], answers[flag, True], answers[flag, False], answers[flag, None])
        for flag in (True, False)
    )
    posts = sizes.total()
    enough = counted >= min(SMALLEST_SIZE, posts)
    return Result(
        audit=audit,
        posts=posts,
        arrived=sum(row["posts"] for row in rows) - posts,
        drawn=len(drawn),
        answered=sum(row["place"] in given for row in drawn),
        counted=counted,
        flagged=flagged,
        others=others,
        model_share=flagged.posts / posts if posts else None,
        corrected=corrected_share(flagged, others) if enough else None,
        reviews_alone=sample_share(flagged, others) if enough else None,
    )


def results_for(store: Store, selection: Selection) -> list[Result]:
    """Of the audits that span the selection's days and have a number, most answers first.

    The order never depends on what they found.
    """
    rollups.refresh(store, terms=False)
    (days,) = store.rows(_SCORED_DAYS, **selection.values)
    found = [
        result(store, audit, selection)
        for audit in audits(store, selection.dataset)
        if audit.first <= days["first"] and days["last"] <= audit.last
    ]
    usable = [each for each in found if each.corrected and not each.is_outdated]
    return sorted(usable, key=lambda each: -each.counted)


def result_for(store: Store, selection: Selection) -> Result | None:
    """The one to publish. With None, the share is only the model's estimate."""
    return next(iter(results_for(store, selection)), None)
