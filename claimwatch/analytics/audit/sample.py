"""Draw a random sample of a period's scored posts, and take blind answers for it."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from typing import Any

from claimwatch.analytics.reviews.review import LABELS, Review
from claimwatch.analytics.sql import IN_DAYS, WORDING
from claimwatch.errors import UserError
from claimwatch.store import reviews as stored
from claimwatch.store.connection import Store
from claimwatch.store.reviews import STANDING, VERSION
from claimwatch.times import storable_range

SMALLEST_SIZE, DEFAULT_SIZE, LARGEST_SIZE = 30, 200, 10_000
ITEM_ID = re.compile(r"(a[0-9a-f]{8})-([0-9a-f]{16})")  # the audit's id, and a ticket

_SCORED = f"FROM current_posts WHERE {IN_DAYS} AND contrarian IS NOT NULL"
_EXTENT = f"""
SELECT count() AS posts, min(day) AS first, max(day) AS last,
    arraySort(groupUniqArray(model)) AS models
{_SCORED}
"""
# A ticket is halved to fit a signed integer, which is all that Arrow infers.
TICKET = f"intDiv(sipHash64(%(id)s, {VERSION}), 2)"
_FRAME = f"""
INSERT INTO audit_frames (audit, ticket, {VERSION}, flagged, {WORDING})
SELECT %(id)s, {TICKET}, {VERSION}, assumeNotNull(contrarian), {WORDING}
{_SCORED}
"""
_TICKETS = "FROM audit_frames FINAL WHERE audit = %(id)s"
_FIRST_TICKETS = f"""
SELECT count() AS size, max(ticket) AS last_ticket, (SELECT count() {_TICKETS}) AS drawn_from
FROM (SELECT ticket {_TICKETS} ORDER BY ticket LIMIT %(size)s)
"""
_AUDITS = "SELECT * FROM audits FINAL WHERE dataset = %(dataset)s ORDER BY drawn_at DESC"
_DRAWN = f"SELECT ticket, {VERSION} {_TICKETS} AND ticket BETWEEN %(lowest)s AND %(highest)s"
ANSWERS = f"""
SELECT {TICKET} AS ticket, true AS answered, {", ".join(LABELS)} {STANDING} AND audit = %(id)s
"""
_ITEMS = f"""
SELECT drawn.ticket AS ticket, {VERSION}, text, answered, {", ".join(LABELS)}
FROM (
    SELECT {VERSION}, text FROM current_posts
    WHERE dataset = %(dataset)s AND (platform, key) IN (SELECT platform, key FROM ({_DRAWN}))
) AS held
JOIN ({_DRAWN}) AS drawn USING ({VERSION})
LEFT JOIN ({ANSWERS}) AS answers ON drawn.ticket = answers.ticket
ORDER BY ticket
"""


@dataclass(frozen=True)
class Audit:
    dataset: str
    id: str
    first: date
    last: date
    drawn_at: datetime
    models: list[str]
    drawn_from: int  # scored posts, at the draw
    size: int
    last_ticket: int


@dataclass(frozen=True)
class Item:
    """A drawn post. It shows neither the model's labels nor the account, which would sway."""

    id: str
    text: str
    review: Review | None  # one whose `contrarian` is None says "cannot tell"


def audits(store: Store, dataset: str) -> list[Audit]:
    """Newest first."""
    return [Audit(**row) for row in store.rows(_AUDITS, dataset=dataset)]


def named(store: Store, dataset: str, name: str) -> Audit:
    for audit in audits(store, dataset):
        if audit.id == name:
            return audit
    raise UserError(f"The dataset '{dataset}' has no audit {name!r}.")


def draw(
    store: Store,
    dataset: str,
    first: date | None = None,
    last: date | None = None,
    size: int | None = None,
    *,
    again: bool = False,
) -> Audit:
    """A period that already has an audit keeps it, grown to `size`, unless `again` is set.

    Otherwise one could draw until the number pleased. An open end is the first or last scored day.
    """
    if size is not None and not SMALLEST_SIZE <= size <= LARGEST_SIZE:
        raise UserError(f"An audit draws from {SMALLEST_SIZE} to {LARGEST_SIZE:,} posts.")
    start, end = storable_range(first, last)
    (found,) = store.rows(_EXTENT, dataset=dataset, first=start, last=end)
    if not found["posts"]:
        raise UserError(f"The dataset '{dataset}' has no scored posts in those days.")
    period = (start if first else found["first"], end if last else found["last"])
    same = [audit for audit in audits(store, dataset) if (audit.first, audit.last) == period]
    if same and not again:
        return grow(store, same[0], size or 0)
    # The id also seeds the tickets. Its letter keeps a spreadsheet from reading it as a number.
    name = f"a{secrets.token_hex(4)}"
    audit = Audit(dataset, name, *period, datetime.now(UTC), found["models"], 0, 0, 0)
    store.command(_FRAME, **vars(audit))
    return grow(store, audit, size or DEFAULT_SIZE)


def grow(store: Store, audit: Audit, size: int) -> Audit:
    """Draw further posts from the same frame, up to `size` in all."""
    if size <= audit.size:
        return audit
    (found,) = store.rows(_FIRST_TICKETS, id=audit.id, size=min(size, LARGEST_SIZE))
    grown = replace(audit, **found)
    store.insert("audits", [vars(grown)])
    return grown


def items(store: Store, audit: Audit) -> list[Item]:
    """The drawn posts that are still held, in the order in which they must be answered."""
    return [
        Item(name, row["text"], Review.of_row(row) if row["answered"] else None)
        for name, row in _drawn(store, audit, 0, audit.last_ticket).items()
    ]


def answer(
    store: Store, audit: Audit, answers: Mapping[str, Review | None], reviewer: str = ""
) -> set[str]:
    """Save reviews by item id; None takes one back. Returns the ids that the audit lacks.

    Those are ignored. Most often their posts were deleted after the draw.
    """
    tickets = [int(found[2], 16) for name in answers if (found := ITEM_ID.fullmatch(name))]
    highest = min(max(tickets, default=0), audit.last_ticket)
    drawn = _drawn(store, audit, min([*tickets, highest]), highest)
    rows = [
        (review or Review()).row()
        | {"withdrawn": review is None}
        | {column: drawn[name][column] for column in VERSION.split(", ")}
        for name, review in answers.items()
        if name in drawn
    ]
    stored.write(store, audit.dataset, rows, reviewer, audit.id)
    return answers.keys() - drawn.keys()


def _drawn(store: Store, audit: Audit, lowest: int, highest: int) -> dict[str, dict[str, Any]]:
    rows = store.rows(_ITEMS, **vars(audit), lowest=lowest, highest=highest)
    return {f"{audit.id}-{row['ticket']:016x}": row for row in rows}
