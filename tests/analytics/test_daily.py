import random
from datetime import UTC, date, datetime, timedelta, timezone

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from claimwatch.analytics.daily import Day, daily
from claimwatch.analytics.totals import wilson_interval
from tests.invented import labelled, post, put

START = datetime(2022, 6, 1, tzinfo=UTC)


def test_daily_agrees_with_a_count_in_pandas(store):
    rng = random.Random(0)
    rows = []
    for _ in range(1500):
        at = START + timedelta(minutes=rng.randrange(5 * 24 * 60))
        at = at.astimezone(timezone(timedelta(hours=rng.randrange(-11, 12))))
        hate = rng.random() < 0.1
        claim = rng.choice(["0_0", "0_0", "5_3", "1_7", None])
        rows.append(
            labelled(post(at=at), claim, hate=hate, hate_target="community" if hate else None)
        )
    put(store, rows)
    put(store, [post()], dataset="other")

    frame = pd.DataFrame([{"day": p.created_at.astimezone(UTC).date(), **said} for p, said in rows])
    days = daily(store, "default")
    assert len(days) == 5
    for day, (when, posts) in zip(days, frame.groupby("day"), strict=True):
        scored = posts.dropna(subset="claim")
        contrarian = (scored.claim != "0_0").sum()
        assert (day.day, day.posts, day.scored) == (when, len(posts), len(scored))
        assert day.contrarian == contrarian == sum(day.claims.values())
        assert day.contrarian_share == pytest.approx(contrarian / len(scored))
        assert day.contrarian_share_of_all == pytest.approx(contrarian / len(posts))
        assert day.claims["1_7"] == (posts.claim == "1_7").sum()
        assert day.hate == day.hate_targets["community"] == posts.hate.sum()
        assert day.hate_share == pytest.approx(posts.hate.mean())
        assert day.stances == {"support": 0, **posts.stance.value_counts()}


def test_a_share_of_nothing_is_unknown(store):
    put(store, [labelled(post(), None, not_scored="language", stance=None, hate=None)])
    [day] = daily(store, "default")
    assert (day.posts, day.scored, day.not_scored_because) == (1, 0, {"language": 1})
    assert day.contrarian_share is day.contrarian_share_of_all is day.hate_share is None


def test_empty_stretches_are_gaps_and_their_edges_partial(store):
    hours = [*range(15, 72), *range(120, 150), *range(158, 200)]
    put(store, [post(at=START + timedelta(hours=hour)) for hour in hours])
    put(store, [post(at=START + timedelta(days=9, hours=hour)) for hour in range(24 * 3)])
    days = daily(store, "default")
    assert [day.coverage for day in days] == [
        *("partial", "whole", "whole", "gap", "gap", "whole"),
        *("partial", "whole", "partial", "whole", "whole", "whole"),
    ]
    assert days[3] == Day(date(2022, 6, 4), "gap")


def test_the_command_takes_both_ends_of_a_range_in_utc(store, cli, monkeypatch):
    monkeypatch.setenv("TZ", "Pacific/Auckland")
    times = ["05-31T23:59", "06-01T00:00", "06-03T23:59", "06-04T00:00"]
    put(store, [post(at=f"2022-{time}") for time in times])
    store.close()
    arguments = ("daily", "--from", "2022-06-01", "--to", "2022-06-03", "--json")
    assert [(line["day"], line["posts"]) for line in cli(*arguments).lines] == [
        ("2022-06-01", 1),
        ("2022-06-03", 1),
    ]
    assert [line["posts"] for line in cli(*arguments, "--gaps").lines] == [1, None, 1]


@given(st.integers(0, 500), st.integers(0, 500))
def test_the_interval_is_wilsons(hits, misses):
    if hits + misses:
        expected = binomtest(hits, hits + misses).proportion_ci(method="wilson")
        assert wilson_interval(hits, hits + misses) == pytest.approx(tuple(expected), abs=1e-6)
