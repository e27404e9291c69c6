"""Turn counts into alerts, within a budget of false ones. Each verdict uses only the past."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import expit, logit

from claimwatch.analytics.alerts.baseline import HISTORY_DAYS, VAST, Forecast, forecast
from claimwatch.analytics.alerts.counts import DAY, Change, Counts, Flags, Floats
from claimwatch.analytics.alerts.episodes import Alert, Episode, episodes
from claimwatch.analytics.alerts.settings import ONE_A_QUARTER
from claimwatch.analytics.prevalence import Z_95

MONTH = timedelta(days=365.25 / 12)
FEWEST_POSTS = 20  # to judge a share

# How the budget is split. The claims divide theirs equally, and absent signals give theirs up.
_WEIGHTS = {"volume": 0.22, "contrarian_share": 0.45, "claim": 0.2, "hate_share": 0.08, "gap": 0.05}
# Each share's count, and what it is a share of: the first of these that the counts have.
_SHARES = {
    "contrarian_share": ("contrarian", ("scored", "posts")),
    "hate_share": ("hate", ("hate_scored", "posts", "scored")),
    "claim": ("claim", ("contrarian", "scored", "posts")),
}
_SPENT = 0.75  # of the budget; the rest is kept for the ways in which real counts defy the model
_HOURLY_PART = 0.4
# Where one signal has alerted, naming another cannot make a false episode. So another is named too
# if it has passed this easier test, a day's chance over all signals, twice running.
_ALONGSIDE = 0.08
_FEWEST_HITS = 5
_GAP_BELOW = 0.55  # of the expected posts
_SILENCE = 30  # posts that would usually have come, for a stretch with none to be a gap
_THIN_DAY = 200


@dataclass(frozen=True)
class Track:
    """One signal through time. `of` names the column that it is a share of, if it is a share."""

    signal: str
    of: str | None
    observed: Floats
    expected: Floats  # NaN where it was not judged


@dataclass(frozen=True)
class Detection:
    counts: Counts
    tracks: list[Track]
    alerts: list[Alert]
    episodes: list[Episode]
    notes: list[str]  # what could not be judged, in plain words


def detect(counts: Counts, false_alerts_a_month: float = ONE_A_QUARTER) -> Detection:
    """Hourly counts are judged both by the hour and by the day, on one budget."""
    a_day = _SPENT * false_alerts_a_month * (DAY / MONTH)
    if counts.step == DAY:
        tracks, alerts, _ = _judge(counts, a_day)
        days, daily_tracks = counts, tracks
    else:
        tracks, alerts, gaps = _judge(counts, a_day * _HOURLY_PART / 24)
        days = counts.by_day(gaps)
        daily_tracks, daily_alerts, _ = _judge(days, a_day * (1 - _HOURLY_PART))
        alerts += daily_alerts
    alerts.sort(key=lambda alert: (alert.end, alert.step))
    notes = _notes(days, daily_tracks, any(np.isfinite(t.expected).any() for t in tracks))
    return Detection(counts, tracks, alerts, episodes(alerts, counts.end), notes)


def expected_share(counts: Counts, *, by_day: bool) -> tuple[Counts, Floats]:
    """The counts at that step, and for each the contrarian share expected and its 95% range."""
    gap = counts.outage | _silences(counts, counts.columns["posts"])
    if by_day and counts.step != DAY:
        counts = counts.by_day(gap)
        gap = counts.partial
    if not len(counts):
        return counts, np.empty((0, 3))
    share = _signals(counts)[1][0]
    found = _forecast(counts, [share], counts.partial | gap, counts.changes)
    trials = np.where(share.trials >= FEWEST_POSTS, share.trials, np.nan)[:, None]
    rate, sides = found.rate, np.array([-1, 1])
    by_day_noise = expit(logit(rate) + sides * Z_95 * found.spread) - rate
    by_sampling = Z_95 * np.sqrt(rate * (1 - rate) / trials)
    edges = np.clip(rate + sides * np.hypot(by_day_noise, by_sampling), 0, 1)
    return counts, np.hstack([rate, edges])


@dataclass(frozen=True)
class _Signal:
    name: str
    of: str | None
    hits: Floats
    trials: Floats
    weight: float


def _signals(counts: Counts) -> tuple[_Signal | None, list[_Signal]]:
    columns, vast = counts.columns, np.full(len(counts), VAST)
    claims = [name for name in columns if name.startswith("claim:")]
    shares = []
    for name in ("contrarian_share", "hate_share", *claims):
        family = name.partition(":")[0]
        column, totals = _SHARES[family]
        if (hits := columns.get(name, columns.get(column))) is not None:
            of = next((total for total in totals if total in columns), None)
            weight = _WEIGHTS[family] / (len(claims) if name in claims else 1)
            shares.append(_Signal(name, of, hits, columns[of] if of else vast, weight))
    posts = columns.get("posts", columns.get("scored"))
    if posts is None:
        return None, shares
    return _Signal("volume", None, posts, vast, _WEIGHTS["volume"]), shares


def _judge(counts: Counts, allowance: float) -> tuple[list[Track], list[Alert], Flags]:
    """`allowance` is the chance of a false alert in each day or hour, over all signals."""
    if not len(counts):
        return [], [], counts.partial
    volume, shares = _signals(counts)
    signals = [volume, *shares] if volume else shares
    total = sum(signal.weight for signal in signals) + _WEIGHTS["gap"]

    posts = signals[0].hits if volume else np.fmax.reduce([share.hits for share in shares])
    gap = counts.outage | _silences(counts, posts)
    expected_posts = np.full(len(counts), np.nan)
    forecasts = []
    if volume:
        terms = [change for change in counts.changes if change.kind == "search terms"]
        forecasts.append(found := _forecast(counts, [volume], counts.partial | gap, terms))
        expected_posts = found.rate[:, 0] * VAST
        collapsed = np.nan_to_num(posts) < _GAP_BELOW * expected_posts
        gap |= collapsed & (found.below[:, 0] < allowance * _WEIGHTS["gap"] / total)
    if shares:
        forecasts.append(_forecast(counts, shares, counts.partial | gap, counts.changes))

    hits, trials = _stacked(signals)
    enough = trials >= FEWEST_POSTS
    is_share = np.array([signal.of is not None for signal in signals])
    observed = np.where(is_share, hits / np.where(trials > 0, trials, np.nan), hits)
    expected = np.hstack([found.rate for found in forecasts]) * np.where(is_share, 1, VAST)
    expected[~enough] = np.nan
    p = np.hstack([found.above for found in forecasts])
    parts = np.array([signal.weight / total for signal in signals])
    scaled = np.where(enough & (hits >= _FEWEST_HITS) & (observed > expected), p / parts, np.inf)
    rose, high = scaled < allowance, scaled < _ALONGSIDE / counts.slots
    rose[1:] |= high[1:] & high[:-1] & rose[1:].any(axis=1, keepdims=True)

    def alert(signal: str, of: str | None, i: int, numbers: Floats, excess: float) -> Alert:
        seen, due, p_value = (None if np.isnan(number) else float(number) for number in numbers)
        return Alert(signal, of, counts.time(i), counts.step, seen, due, p_value, float(excess))

    numbers = np.stack([observed, expected, p], axis=-1)
    excess = hits - expected * np.where(is_share, trials, 1)
    alerts = [
        alert(signals[s].name, signals[s].of, i, numbers[i, s], excess[i, s])
        for i, s in np.argwhere(rose)
    ]
    # Where collection was down throughout, nobody knows how many posts there were.
    collected = np.where((counts.outage & ~(posts > 0)) | (volume is None), np.nan, posts)
    alerts += [
        alert("gap", None, int(i), np.array([collected[i], expected_posts[i], np.nan]), 0)
        for i in np.flatnonzero(gap)
    ]
    tracks = [Track(s.name, s.of, observed[:, i], expected[:, i]) for i, s in enumerate(signals)]
    return tracks, alerts, gap


def _stacked(signals: Sequence[_Signal]) -> tuple[Floats, Floats]:
    return np.stack([s.hits for s in signals], 1), np.stack([s.trials for s in signals], 1)


def _forecast(
    counts: Counts, signals: Sequence[_Signal], skipped: Flags, changes: Sequence[Change]
) -> Forecast:
    """Each hour of the day is a daily series of its own, with its own weekdays and noise."""
    hits, trials = _stacked(signals)
    resets, skipped = np.zeros(hits.shape, bool), skipped.copy()
    for change in changes:
        if 0 <= (index := (change.at - counts.start) // counts.step) < len(counts):
            resets[index : index + counts.slots] = skipped[index] = True
    trials = np.where(skipped[:, None], np.nan, trials)
    known = ~np.isnan(hits)
    if signals[0].name == "volume":  # no count at all is tested as none, though not learned
        hits = np.nan_to_num(hits)
    shape = counts.fold(hits).shape
    hits, trials, learn, reset = (
        counts.fold(values, 0).reshape(shape[0], -1) for values in (hits, trials, known, resets)
    )
    found = forecast(hits, trials, counts.start.toordinal(), learn > 0, reset > 0)
    return Forecast(*(counts.unfold(values.reshape(shape)) for values in vars(found).values()))


def _silences(counts: Counts, posts: Floats) -> Flags:
    """Empty stretches, from the point where too many posts are missing for it to be chance."""
    empty = ~(posts > 0) & ~counts.partial
    folded = counts.fold(np.where(counts.partial, np.nan, posts))
    usual = np.zeros(folded.shape)
    for slot, column in enumerate(folded.T):
        if (active := column > 0).any():
            padded = np.pad(column[active], (6, 0), "edge")
            medians = np.median(sliding_window_view(padded, 7), axis=1)
            usual[:, slot] = np.append(0, medians)[active.cumsum()]
    missed = np.cumsum(counts.unfold(usual) * empty)
    return np.asarray(missed - np.maximum.accumulate(missed * ~empty) >= _SILENCE)


def _notes(days: Counts, tracks: list[Track], any_judged: bool) -> list[str]:
    notes = [
        f"The {change.kind} changed at {_moment(change.at)}, to {change.to}. "
        "That is no alert: the baseline starts again there."
        for change in days.changes
    ]
    if days.mixed:
        notes.append(
            f"No share was judged where models are mixed: first at {_moment(days.mixed[0])}, "
            f"last at {_moment(days.mixed[-1])}. `claimwatch rescore` labels all with one."
        )
    judged = np.any([np.isfinite(track.expected) for track in tracks], axis=0)
    if not any_judged and not judged.any():
        whole = np.any([track.observed > 0 for track in tracks], axis=0) & ~days.partial
        notes.append(
            f"Too little history: a day is judged only after {HISTORY_DAYS} whole days with posts "
            f"in the months before it, and there are {whole.sum()} in all. Only gaps can be found."
        )
    elif not judged.any():
        notes.append("Too few days are whole, so only hours were judged.")
    else:
        notes.append(
            f"{judged.sum():,} of {len(days):,} days were judged, "
            f"from {days.time(int(judged.argmax())):%Y-%m-%d}. The rest were partial, gaps, or "
            "needed to learn the baseline."
        )
    for track in tracks:
        if track.signal == "contrarian_share" and track.of:
            totals = days.columns[track.of][~days.partial]
            totals = totals[totals > 0]
            if len(totals) and (usual := np.median(totals)) < _THIN_DAY:
                notes.append(
                    f"Too few posts to see any but a very large rise in a share: about {usual:.0f} "
                    f"a day. A share of under {FEWEST_POSTS} posts is not judged at all."
                )
    if counted := [t.signal for t in tracks if t.signal != "volume" and not t.of]:
        notes.append(f"With no `posts` column, {', '.join(counted)} is a count and not a share.")
    return notes


def _moment(at: datetime) -> str:
    return f"{at:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
