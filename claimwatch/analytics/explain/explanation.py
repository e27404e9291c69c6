"""An explanation is made from the posts each time, so a deleted post drops out of it."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta
from typing import get_args

from claimwatch.analytics.explain.periods import Totals, periods
from claimwatch.analytics.explain.repeats import Excess, Kind, Repeat, excess, repeated
from claimwatch.analytics.explain.trigger import Trigger, suggest
from claimwatch.analytics.selection import Selection
from claimwatch.analytics.words import Spike, baseline_of, rising
from claimwatch.classifiers.taxonomy import CLAIMS
from claimwatch.store import memo, rollups
from claimwatch.store.connection import Store
from claimwatch.times import storable_range

_AT_ONCE = 2


@dataclass(frozen=True)
class ClaimShift:
    """Shares are of contrarian posts, as in the paper's Table 3."""

    claim: str
    name: str
    posts: int
    share: float
    baseline_share: float
    points: float
    per_cent: float | None  # None for a claim that the baseline lacks


@dataclass(frozen=True)
class Explanation:
    posts: int
    baseline_days: list[date]
    expected_posts: int | None = None
    contrarian_share: float | None = None
    baseline_contrarian_share: float | None = None
    trigger: Trigger | None = None
    words: list[Spike] = field(default_factory=list)
    contrarian_words: list[Spike] = field(default_factory=list)
    claims: list[ClaimShift] = field(default_factory=list)
    texts: list[Repeat] = field(default_factory=list)
    links: list[Repeat] = field(default_factory=list)
    mentions: list[Repeat] = field(default_factory=list)
    authors: list[Repeat] = field(default_factory=list)
    excess: Excess | None = None
    contrarian_excess: Excess | None = None
    models: list[str] = field(default_factory=list)  # of the stretch and the baseline together


def explain_days(store: Store, dataset: str, first: date, last: date, top: int = 10) -> Explanation:
    start, end = (datetime.combine(day, time(), UTC) for day in storable_range(first, last))
    return explain(store, dataset, start, end + timedelta(days=1), top)


def explain(
    store: Store, dataset: str, start: datetime, end: datetime, top: int = 10
) -> Explanation:
    """From one whole hour up to another. Words are counted by day, so theirs are whole days."""
    first, last = start.date(), (end - timedelta(hours=1)).date()
    days = Selection(dataset, first, last)
    with memo.checked(store, dataset):
        baseline = baseline_of(store, days)
        both = periods(store, days, start, end, baseline)
    if not both.now.posts:
        return Explanation(0, baseline)
    rollups.refresh(store)
    # A statement is planned on one core, so a few at once fill the others.
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        trigger = pool.submit(suggest, store, both)
        sides = (days, replace(days, contrarian=True))
        rises = pool.map(lambda side: rising(store, side, top=top, baseline=baseline), sides)
        repeats = pool.map(lambda kind: repeated(store, both, kind, top), get_args(Kind))
        (words, contrarian), (texts, links, mentions, authors) = rises, repeats
    return Explanation(
        posts=both.now.posts,
        baseline_days=baseline,
        expected_posts=None if both.expected_posts is None else round(both.expected_posts),
        contrarian_share=both.now.contrarian_share,
        baseline_contrarian_share=both.before.contrarian_share,
        trigger=trigger.result(),
        words=words.spikes,
        contrarian_words=contrarian.spikes,
        claims=claim_shifts(both.now, both.before),
        texts=texts.top,
        links=links.top,
        mentions=mentions.top,
        authors=authors.top,
        excess=excess(both, "all", authors, texts),
        contrarian_excess=excess(both, "contrarian", authors, texts),
        models=contrarian.models,
    )


def claim_shifts(now: Totals, before: Totals) -> list[ClaimShift]:
    """The largest rise first."""
    if not (now.contrarian and before.contrarian):
        return []
    shifts = []
    for claim, name in CLAIMS.items():
        share, usual = now.claims[claim] / now.contrarian, before.claims[claim] / before.contrarian
        if share or usual:
            per_cent = 100 * (share / usual - 1) if usual else None
            points = 100 * (share - usual)
            shifts.append(
                ClaimShift(claim, name, now.claims[claim], share, usual, points, per_cent)
            )
    return sorted(shifts, key=lambda shift: -shift.points)
