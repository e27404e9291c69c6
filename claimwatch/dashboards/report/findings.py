"""Every number in a bulletin, from the same functions as the commands and the page."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from datetime import date

from claimwatch.analytics import totals
from claimwatch.analytics.alerts import ledger
from claimwatch.analytics.alerts.detector import Detection
from claimwatch.analytics.audit.result import Result, results_for
from claimwatch.analytics.band import Expected, band
from claimwatch.analytics.datasets import datasets
from claimwatch.analytics.explain.explanation import ClaimShift, Explanation, claim_shifts, explain
from claimwatch.analytics.explain.periods import Totals
from claimwatch.analytics.selection import Selection
from claimwatch.analytics.words import Spike, rising
from claimwatch.dashboards.report.examples import Example, examples
from claimwatch.errors import UserError
from claimwatch.store.connection import Store

_WORDS, _CLAIMS = 10, 8
_EXPLAINED = 8  # the latest episodes; each takes several passes over its posts


@dataclass(frozen=True)
class Spell:
    """An episode of rises."""

    entry: ledger.Entry
    explanation: Explanation | None


@dataclass(frozen=True)
class Findings:
    selection: Selection
    first: date
    last: date
    total: totals.Total
    platforms: list[str]
    points: list[totals.Point]  # from the first day of the baseline, if that is earlier
    band: list[Expected]
    baseline_days: list[date]
    baseline: Totals
    baseline_models: set[str]
    shifts: dict[str, ClaimShift]
    audits: list[Result]  # the one to publish first
    spells: list[Spell]
    is_judged: bool  # whether the detector could judge any of these days
    words: list[Spike]
    contrarian_words: list[Spike]
    examples: list[Example]

    @property
    def has_share(self) -> bool:
        """A filter on the model's verdict makes the share all or nothing."""
        return bool(self.total.scored) and not {"claim", "contrarian"} & {*self.selection.filters}

    @property
    def audit(self) -> Result | None:
        return self.audits[0] if self.audits and self.has_share else None

    @property
    def leading_claims(self) -> list[str]:
        """The commonest, and any other that clearly moved."""
        claims = self.total.claims or {}
        ranked = sorted(claims, key=lambda claim: -claims[claim])
        moved = {claim for claim, shift in self.shifts.items() if self.is_clear(shift)}
        return [c for n, c in enumerate(ranked) if (n < _CLAIMS and claims[c]) or c in moved]

    @property
    def riser(self) -> ClaimShift | None:
        top = max(self.shifts.values(), key=lambda shift: shift.points, default=None)
        return top if top and top.points > 0 and self.is_clear(top) else None

    def is_clear(self, shift: ClaimShift) -> bool:
        """Whether the 95% intervals of its two shares lie apart, and by a point or more."""
        now = totals.wilson_interval(shift.posts, self.total.contrarian or 0)
        before = totals.wilson_interval(self.baseline.claims[shift.claim], self.baseline.contrarian)
        return max(now[0] - before[1], before[0] - now[1]) >= 0.01


def findings(store: Store, selection: Selection) -> Findings:
    """An open end is the dataset's, and an hour stands for its day."""
    held = next((each for each in datasets(store) if each.name == selection.dataset), None)
    if not held:
        raise UserError(f"The dataset '{selection.dataset}' has no posts to report on.")
    first, last = selection.values["first"], selection.values["last"]
    if first > last or last < held.first or first > held.last:
        raise UserError(f"There are no posts in those days, only from {held.first} to {held.last}.")
    first = first if selection.first or selection.hour else held.first
    last = last if selection.last or selection.hour else held.last
    selection = selection.between(first, last)

    total = totals.total(store, selection)
    words = rising(store, selection, top=_WORDS)
    days = words.baseline
    charted = selection.between(min([first, *days[:1]]), last)
    points = totals.series(store, selection.between(charted.first, max([last, *days[-1:]])))
    before = [point for point in points if point.start.date() in days]
    baseline = _summed(before)
    entries, detection = ledger.evaluate_now(store, held.name)
    among_contrarian = replace(selection, contrarian=True)
    has_both = total.contrarian and total.contrarian != total.posts
    return Findings(
        selection=selection,
        first=first,
        last=last,
        total=total,
        platforms=list(totals.platforms(store, selection)),
        points=[point for point in points if point.start.date() <= last],
        band=band(store, charted),
        baseline_days=days,
        baseline=baseline,
        baseline_models={model for point in before for model in point.models or ()},
        shifts={shift.claim: shift for shift in claim_shifts(_summed([total]), baseline)},
        audits=results_for(store, selection),
        spells=_spells(store, [entry for entry in entries if entry.episode.touches(first, last)]),
        is_judged=_has_judged(detection, first, last),
        words=words.spikes,
        contrarian_words=rising(store, among_contrarian, top=_WORDS).spikes if has_both else [],
        examples=examples(store, selection, total.claims or {}),
    )


def _summed(figures: list[totals.Point] | list[totals.Total]) -> Totals:
    return Totals(
        posts=sum(each.posts or 0 for each in figures),
        scored=sum(each.scored or 0 for each in figures),
        contrarian=sum(each.contrarian or 0 for each in figures),
        claims=sum((Counter(each.claims) for each in figures), Counter()),
    )


def _spells(store: Store, entries: list[ledger.Entry]) -> list[Spell]:
    rises = [entry for entry in entries if not entry.episode.is_gap]
    return [Spell(entry, None) for entry in rises[:-_EXPLAINED]] + [
        Spell(entry, explain(store, entry.dataset, entry.episode.start, entry.episode.end, _WORDS))
        for entry in rises[-_EXPLAINED:]
    ]


def _has_judged(detection: Detection | None, first: date, last: date) -> bool:
    return detection is not None and any(
        first <= detection.counts.time(index).date() <= last
        for track in detection.tracks
        for index, expected in enumerate(track.expected)
        if not math.isnan(expected)
    )
