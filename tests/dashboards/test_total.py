from datetime import date

from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import binomtest

from claimwatch.analytics.daily import Day
from claimwatch.dashboards.total import Total, total

DAY = date(2022, 6, 1)
GAP = Day(DAY, "gap")


def day(contrarian, others, unscored=0):
    scored = contrarian + others
    return Day(
        DAY,
        "whole",
        posts=scored + unscored,
        scored=scored,
        contrarian=contrarian,
        contrarian_share=contrarian / scored if scored else None,
        claims={"1_7": contrarian, "4_1": 0},
    )


def test_a_quiet_day_weighs_less_than_a_busy_one():
    summed = total([day(1, 0), GAP, day(9, 90, unscored=100)])
    assert (summed.contrarian_share, summed.contrarian_share_of_all) == (0.1, 0.05)
    assert summed.claims == {"1_7": 10, "4_1": 0}
    assert summed.days == {"whole": 2, "partial": 0, "gap": 1}
    exact = binomtest(10, 100).proportion_ci(method="wilson")
    assert (summed.sampling_error_low, summed.sampling_error_high) == approx(tuple(exact))


def test_what_is_unknown_is_not_zero():
    assert total([GAP]) == Total({"whole": 0, "partial": 0, "gap": 1})
    assert total([]).posts is None
    unscored = total([day(0, 0, unscored=5)])
    assert unscored.posts == 5
    assert unscored.contrarian_share is unscored.sampling_error_high is unscored.hate_share is None


@given(st.lists(st.tuples(*[st.integers(0, 10**6)] * 3), min_size=1))
def test_it_does_not_matter_how_posts_fall_into_days(counts):
    apart = total([day(*numbers) for numbers in counts])
    together = total([day(*map(sum, zip(*counts, strict=True)))])
    assert vars(apart) | {"days": None} == vars(together) | {"days": None}
