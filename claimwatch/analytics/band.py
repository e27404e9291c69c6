"""Where the alert method expected the contrarian share to lie, from the days before it."""

from dataclasses import dataclass
from datetime import UTC, date, datetime

import numpy as np

from claimwatch.analytics.alerts.baseline import history_start
from claimwatch.analytics.alerts.detector import expected_share
from claimwatch.analytics.alerts.stored_counts import Origin, origin_of, stored_counts
from claimwatch.analytics.selection import Selection
from claimwatch.analytics.totals import Step
from claimwatch.store import memo
from claimwatch.store.connection import Store

_EPOCH = date(1970, 1, 1)
_DECIDE_THE_SHARE = {"claim", "contrarian"}


@dataclass(frozen=True)
class Expected:
    """Nineteen ordinary shares in twenty lie between `low` and `high`. An alert takes far more."""

    start: datetime
    share: float
    low: float
    high: float


def band(store: Store, selection: Selection, step: Step = "day") -> list[Expected]:
    """Only the points that can be judged: not partial ones, thin ones or the first two weeks."""
    if _DECIDE_THE_SHARE.intersection(selection.filters):
        return []
    first, last = selection.values["first"], selection.values["last"]
    since = max(date.fromordinal(history_start(first.toordinal())), _EPOCH)
    origin = origin_of(store, selection.dataset)
    if step == "hour" and not origin.is_hourly:
        origin = Origin(is_hourly=True)
    history = selection.between(since, max(since, last))
    now = datetime.now(UTC)
    question = (history, step, origin.is_live and origin.known_until(now))
    found = memo.remembered(
        store, selection.dataset, question, lambda: _forecast(store, history, step, origin, now)
    )
    return [expected for expected in found if first <= expected.start.date() <= last]


def _forecast(
    store: Store, history: Selection, step: Step, origin: Origin, now: datetime
) -> list[Expected]:
    if not (counts := stored_counts(store, history, origin, now)):
        return []
    counts, lines = expected_share(counts, by_day=step == "day")
    return [
        Expected(counts.time(index), *map(float, lines[index]))
        for index in map(int, np.flatnonzero(np.isfinite(lines).all(axis=1)))
    ]
