import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from claimwatch.analytics.prevalence import Stratum, corrected_share, sample_share
from tests.analytics.simulated_audits import simulate


@pytest.mark.parametrize(
    ("share", "recall", "false_alarms", "size", "posts"),
    [
        pytest.param(0.15, 0.80, 0.04, 200, 100_000, id="a fair model"),
        pytest.param(0.12, 0.90, 0.20, 200, 100_000, id="one that doubles the share"),
        pytest.param(0.30, 0.45, 0.01, 200, 100_000, id="one that halves it"),
        pytest.param(0.02, 0.70, 0.03, 400, 100_000, id="a rare share"),
        pytest.param(0.01, 0.80, 0.01, 1000, 100_000, id="a very rare share"),
        pytest.param(0.30, 0.75, 0.15, 50, 100_000, id="a small sample"),
        pytest.param(0.40, 0.70, 0.15, 30, 100_000, id="the smallest sample"),
        pytest.param(0.20, 0.80, 0.10, 200, 400, id="a sample of half the posts"),
    ],
)
def test_the_interval_covers_the_truth_and_beats_the_sample_alone(
    share, recall, false_alarms, size, posts
):
    coverage, width, bias = simulate(share, recall, false_alarms, size, posts, runs=1200)
    assert 0.93 <= coverage <= 0.97
    assert width < 0.95
    assert abs(bias) < 0.03 * share


def test_a_useless_model_costs_almost_nothing():
    coverage, width, _ = simulate(0.2, recall=0.3, false_alarms=0.3, size=60)
    assert 0.93 <= coverage <= 0.97
    assert width < 1.02


@pytest.mark.parametrize(
    ("share", "recall", "false_alarms", "size"),
    [(0.1, 0.95, 0.003, 100), (0.005, 0.3, 0.3, 30), (0.01, 0.3, 0.3, 50), (0.01, 0.3, 0.3, 100)],
)
def test_a_sample_with_hardly_an_error_or_a_hit_errs_on_the_wide_side(
    share, recall, false_alarms, size
):
    assert simulate(share, recall, false_alarms, size)[0] >= 0.95


def test_skipping_the_hard_posts_cannot_move_the_interval_off_the_truth():
    coverage, _, bias = simulate(0.3, 0.7, 0.1, size=200, unsure=0.4, runs=300)
    assert bias < -0.05
    assert coverage >= 0.95


def test_the_estimate_is_the_models_share_less_false_flags_plus_misses():
    found = corrected_share(Stratum(3000, yes=30, no=30), Stratum(7000, yes=7, no=133))
    assert found.share == pytest.approx(0.3 - 0.3 * 30 / 60 + 0.7 * 7 / 140)


def test_without_the_model_the_interval_is_wilsons():
    found = sample_share(Stratum(10**9, yes=12, no=20), Stratum(10**9, yes=5, no=63))
    expected = binomtest(17, 100).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(expected, abs=1e-5)


def test_a_review_of_every_post_is_exact_and_no_sure_answer_is_no_estimate():
    found = corrected_share(Stratum(10, yes=6, no=4), Stratum(30, yes=4, no=26))
    assert (found.share, found.low, found.high) == pytest.approx((0.25, 0.25, 0.25))
    assert corrected_share(Stratum(10, unsure=5), Stratum(30)) is None


def test_flagged_posts_that_the_sample_missed_could_be_anything():
    found = corrected_share(Stratum(100), Stratum(900, no=900))
    assert (found.low, found.high) == pytest.approx((0, 0.1))


strata = st.builds(
    lambda rest, yes, no, unsure: Stratum(rest + yes + no + unsure, yes, no, unsure),
    st.integers(0, 10**8),
    *[st.integers(0, 300)] * 3,
)


@given(strata, strata)
def test_the_interval_holds_its_estimate_and_mirrors_with_the_question(flagged, others):
    found = corrected_share(flagged, others)
    mirror = corrected_share(*(Stratum(s.posts, s.no, s.yes, s.unsure) for s in (flagged, others)))
    if found or mirror:
        assert 0 <= found.low <= found.share <= found.high <= 1
        assert (found.low, found.share) == pytest.approx((1 - mirror.high, 1 - mirror.share))
