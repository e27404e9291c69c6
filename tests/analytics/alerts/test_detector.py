from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from claimwatch.analytics.alerts import baseline
from claimwatch.analytics.alerts.counts import DAY, HOUR, Change, Counts
from claimwatch.analytics.alerts.detector import detect
from tests.analytics.alerts.simulated import START, simulate, times

pytestmark = pytest.mark.filterwarnings("error")

STRICT = 0.01  # false alerts a month, so that a test sees only what it planted


def found(counts, budget=STRICT):
    """Each episode's first row, its length in rows, and its signals."""
    return [
        ((e.start - START) // counts.step, (e.end - e.start) // counts.step, e.signals)
        for e in detect(counts, budget).episodes
    ]


def part(counts, first=0, end=None):
    rows = slice(first, end)
    columns = {name: column[rows] for name, column in counts.columns.items()}
    return Counts.whole(counts.time(first), counts.step, columns)


def blanked(counts, rows, value):
    for column in counts.columns.values():
        column[rows] = value
    return counts


def eventful(step):
    slots = DAY // step
    rows = 60 * slots
    volume = times(3, rows, slice(40 * slots, None)) * times(0.1, rows, 33 * slots)
    share = times(3, rows, [20 * slots, 21 * slots, 38 * slots + 1])
    counts = simulate(1, 60, 9000, step=step, volume=volume, share=share)
    return blanked(counts, slice(28 * slots, 30 * slots), np.nan)


@pytest.mark.parametrize("step", [DAY, HOUR])
def test_cutting_the_series_anywhere_leaves_earlier_alerts_unchanged(step):
    counts = eventful(step)
    whole = detect(counts, 3)
    assert {alert.signal for alert in whole.alerts} == {"volume", "contrarian_share", "gap"}
    for cut in range(1, len(counts), 2 if step == DAY else 211):
        shorter = detect(part(counts, end=cut), 3)
        assert shorter.alerts == [a for a in whole.alerts if a.end <= counts.time(cut)]
        over = {(e.id, e.start, e.end) for e in shorter.episodes if not e.is_open}
        assert over <= {(e.id, e.start, e.end) for e in whole.episodes}


def test_going_on_from_an_earlier_run_gives_the_numbers_of_a_fresh_one(monkeypatch):
    counts = eventful(DAY)
    step, steps = baseline._Filter.step, []
    monkeypatch.setattr(baseline._Filter, "step", lambda *a, **k: steps.append(1) or step(*a, **k))
    for day, is_quick in ((59, True), (58, True), (57, False), (3, False)):
        detect(counts)
        counts.columns["posts"][day] += 500
        counts.columns["contrarian"][day] += 500
        steps.clear()
        resumed = detect(counts)
        assert (len(steps) <= 8) == is_quick
        baseline._saved.clear()
        fresh = detect(counts)
        assert resumed.alerts == fresh.alerts
        for one, other in zip(resumed.tracks, fresh.tracks, strict=True):
            np.testing.assert_array_equal(one.expected, other.expected)


def test_a_bounded_history_gives_the_same_numbers_as_the_whole_of_it():
    counts = simulate(2, 400, 3000, share=times(3, 400, 390))
    first = baseline.history_start(counts.time(385).toordinal()) - START.toordinal()
    whole, recent = (
        [alert for alert in detect(series).alerts if alert.start >= counts.time(385)]
        for series in (counts, part(counts, first))
    )
    assert first > 150 and whole and whole == recent


@pytest.mark.parametrize(
    ("posts", "share", "noise"), [(400, 0.15, 0.15), (30_000, 0.15, 0.1), (400, 0.003, 0.3)]
)
def test_tail_probabilities_are_near_or_below_the_true_rate(posts, share, noise):
    random = np.random.default_rng(3)
    trials = random.poisson(posts, (120, 200))
    hits = random.binomial(trials, share * random.lognormal(0, noise, trials.shape))
    always = np.ones(trials.shape, bool)
    above = baseline.forecast(1.0 * hits, 1.0 * trials, 738_000, always, ~always).above
    assert np.isnan(above[: baseline.HISTORY_DAYS]).all()
    assert 0.002 < (above[baseline.HISTORY_DAYS :] < 0.01).mean() < 0.015


@pytest.mark.parametrize("count", [5, 8, 12])
def test_a_small_count_gets_about_its_poisson_tail(count):
    hits = np.append(np.random.default_rng(4).poisson(2, 170), count)[:, None].astype(float)
    always = np.ones(hits.shape, bool)
    first = 8000 * baseline.TERM_DAYS
    result = baseline.forecast(hits, always * baseline.VAST, first, always, ~always)
    exact = stats.poisson.sf(count - 1, result.rate[-1, 0] * baseline.VAST)
    assert stats.norm.isf(exact) - 0.7 < stats.norm.isf(result.above[-1, 0]) < stats.norm.isf(exact)


def test_doubled_shares_are_found_at_400_posts_a_day_within_the_budget():
    spikes, hits, false = range(40, 180, 23), 0, 0
    for seed in range(12):
        episodes = found(simulate(seed, 180, 400, share=times(2, 180, spikes)), 1 / 3)
        true = [any(0 <= day - first < days for day in spikes) for first, days, _ in episodes]
        hits, false = hits + sum(true), false + true.count(False)
    assert hits >= 0.9 * 12 * len(spikes)
    assert false <= 12 * 166 / 91


@pytest.mark.parametrize(("moved", "signal"), [("share", "contrarian_share"), ("volume", "volume")])
def test_an_obvious_spike_is_found_in_three_weeks_of_fifty_posts_a_day(moved, signal):
    for seed in range(5):
        counts = simulate(seed, 21, 50, **{moved: times(4, 21, 16)})
        assert (16, 1, [signal]) in found(counts, 1 / 3)


def test_each_signal_is_named_for_what_rose():
    counts = simulate(
        5, 90, 20_000, volume=times(3, 90, 40), share=times(2.5, 90, [50, 52]), every_signal=True
    )
    counts.columns["hate"][60] *= 4
    counts.columns["claim:1_7"][70] *= 4
    assert found(counts) == [
        (40, 1, ["volume"]),
        (50, 3, ["contrarian_share"]),
        (60, 1, ["hate_share"]),
        (70, 1, ["claim:1_7"]),
    ]
    (peak,) = detect(counts, STRICT).episodes[0].peaks
    assert peak.observed == counts.columns["posts"][40]
    assert peak.expected == pytest.approx(20_000 * np.exp(-0.25 * 5 / 7), rel=0.2)


def test_a_week_long_spike_stays_out_of_the_baseline():
    counts = simulate(6, 80, 5000, share=times(2.5, 80, [*range(40, 47), 52]))
    assert found(counts) == [(40, 7, ["contrarian_share"]), (52, 1, ["contrarian_share"])]


@pytest.mark.parametrize(("factor", "signal"), [(3, "volume"), (100, "volume"), (0.2, "gap")])
def test_a_lasting_shift_alerts_once_and_becomes_the_new_normal(factor, signal):
    volume = times(factor, 120, slice(50, None)) * times(3, 120, 75)
    (start, days, signals), later = found(simulate(7, 120, 5000, volume=volume))
    assert (start, signals[0], later) == (50, signal, (75, 1, ["volume"]))
    assert days <= baseline.SHIFT_DAYS


def test_the_end_of_a_long_spike_is_not_a_gap():
    episodes = found(simulate(8, 100, 5000, volume=times(4, 100, slice(50, 68))))
    assert [(start, signals) for start, _, signals in episodes] == [(50, ["volume"])]


@pytest.mark.parametrize(
    "volume",
    [np.where(np.arange(120) % 7 > 4, 0.15, 1), np.exp(np.arange(120) / 50), times(0.05, 120, 0)],
    ids=["dead weekends", "steady growth", "partial first day"],
)
def test_what_is_usual_does_not_alert_or_hide_a_spike(volume):
    counts = simulate(9, 120, 5000, volume=volume * times(3, 120, 100))
    assert found(counts) == [(100, 1, ["volume"])]


def test_a_new_weekly_habit_is_learned():
    episodes = found(simulate(10, 140, 5000, volume=times(3, 140, slice(49, None, 7))))
    assert [start for start, *_ in episodes] == [49, 56, 63, 70]


@pytest.mark.parametrize("value", [0, np.nan])
def test_a_long_gap_is_one_episode_and_its_end_is_no_spike(value):
    assert found(blanked(simulate(11, 100, 5000), slice(30, 70), value)) == [(30, 40, ["gap"])]


def test_the_share_in_a_collapsed_day_is_not_judged():
    counts = simulate(12, 60, 5000, volume=times(0.1, 60, 40), share=times(4, 60, 40))
    assert found(counts) == [(40, 1, ["gap"])]


def test_a_partial_day_is_compared_with_nothing():
    counts = simulate(12, 60, 5000, volume=times(0.1, 60, 59), share=times(4, 60, 59))
    assert found(replace(counts, partial=np.arange(60) == 59)) == []


def test_empty_days_are_no_gap_where_posts_are_few():
    counts = simulate(13, 120, 2)
    detection = detect(counts)
    assert (counts.columns["posts"] == 0).sum() > 10 and not detection.episodes
    assert "Too few posts" in detection.notes[-1]


def test_too_little_history_is_said():
    detection = detect(simulate(14, 10, 5000, volume=times(9, 10, 9)))
    assert not detection.alerts
    assert "Too little history" in detection.notes[0] and "there are 10" in detection.notes[0]


@pytest.mark.parametrize("step", [DAY, HOUR])
@pytest.mark.parametrize(("kind", "moved"), [("model", "share"), ("search terms", "volume")])
def test_a_change_of_set_up_is_marked_and_not_alerted(step, kind, moved):
    slots = DAY // step
    at = 40 * slots + slots // 2
    factors = times(2, 60 * slots, slice(at, None)) * times(3, 60 * slots, slice(-slots, None))
    counts = simulate(15, 60, 9000, step=step, noise=0.06, **{moved: factors})
    assert found(counts)[0][0] <= at + slots
    marked = replace(counts, changes=(Change(counts.time(at), kind, "another"),))
    assert [start for start, *_ in found(marked)] == [59 * slots]
    assert f"The {kind} changed" in detect(marked).notes[0]


def test_an_hourly_spike_is_placed_by_its_hours_and_the_days_verdict_joins_it():
    at = 45 * 24 + 9
    counts = simulate(16, 50, 30_000, step=HOUR, volume=times(12, 1200, slice(at, at + 3)))
    assert found(part(counts, first=7)) == [(at, 3, ["volume"])]
    assert {alert.step for alert in detect(counts, STRICT).alerts} == {DAY, HOUR}
    states = [detect(part(counts, end=at + n), STRICT).episodes[0].is_open for n in (1, 14, 15, 20)]
    assert states == [True, True, False, False]


def test_a_day_that_is_high_throughout_widens_the_episode_of_its_highest_hour():
    first = 45 * 24
    volume = times(1.6, 1200, slice(first, first + 24)) * times(2, 1200, first + 2)
    counts = simulate(17, 50, 2000, step=HOUR, noise=0.03, volume=volume)
    assert found(part(counts, end=first + 3)) == [(first + 2, 1, ["volume"])]
    assert found(counts) == [(first, 24, ["volume"])]


@settings(max_examples=30)
@given(
    st.lists(
        st.tuples(st.sampled_from([np.nan, 0, 1, 30, 1e3, 2e9]), st.sampled_from([0, 0.2, 1])),
        min_size=1,
        max_size=60,
    ).map(lambda rows: rows * 2),
    st.sampled_from([("posts", "contrarian"), ("posts",), ("contrarian",)]),
)
def test_any_counts_give_finite_numbers_and_episodes_in_order(rows, names):
    posts, shares = np.array(rows).T
    columns = {"posts": posts, "contrarian": np.floor(posts * shares)}
    detection = detect(Counts.whole(START, DAY, {name: columns[name] for name in names}))
    assert all(e.start <= e.peak < e.end and "nan" not in e.summary for e in detection.episodes)
    assert len({e.id for e in detection.episodes}) == len(detection.episodes)
