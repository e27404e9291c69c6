import math
import random
from datetime import UTC, date, datetime, timedelta

import pytest
from scipy.stats import chi2_contingency

from claimwatch.analytics.words import word_spikes
from tests.invented import labelled, post, put

START = datetime(2022, 6, 1, tzinfo=UTC)
VOCABULARY = [f"word{number}" for number in range(200)]


def day(number):
    return (START + timedelta(days=number)).date()


def chatter(days, seed=0):
    """48 posts a day, round the clock, with the same words throughout."""
    rng = random.Random(seed)
    return [
        post(", ".join(rng.sample(VOCABULARY, 5)), START + timedelta(days=d, minutes=30 * slot))
        for d in days
        for slot in range(48)
    ]


def saying(text, times, on, **fields):
    return [post(text, START + timedelta(days=on, hours=12), **fields) for _ in range(times)]


def test_the_numbers_are_a_g_test_corrected_for_every_term(store):
    put(store, chatter(range(5)) + saying("storm, storm", 30, on=4) + saying("storm", 4, on=1))
    found = word_spikes(store, "default", day(4), day(4))
    [spike] = found.spikes
    in_range, before = 48 + 30, 4 * 48 + 4
    assert (spike.term, spike.posts, spike.baseline_posts, found.posts) == (
        "storm",
        30,
        4,
        in_range,
    )
    assert spike.log_fold_change == pytest.approx(math.log2(30.5 / (in_range * 4 / before + 0.5)))
    table = [[30, in_range - 30], [4, before - 4]]
    p = chi2_contingency(table, correction=False, lambda_="log-likelihood").pvalue
    sql = "SELECT uniqExact(arrayJoin(terms)) AS n FROM posts WHERE day = %(day)s"
    assert spike.p_value == pytest.approx(p * store.rows(sql, day=day(4))[0]["n"], rel=1e-6)

    [paper] = word_spikes(store, "default", day(4), day(4), method="paper").spikes
    assert paper.log_fold_change == pytest.approx(
        math.log2(30 / in_range / (34 / (in_range + before)))
    )


def test_rare_words_and_one_accounts_spam_do_not_lead(store):
    spam = [p for on in (6, 7, 8) for p in saying("coupon", 40, on, author="seller")]
    storm = saying("storm", 80, on=7) + saying("storm", 6, on=1)
    put(store, chatter(range(9)) + spam + storm + saying("zebra", 14, on=7))
    ranked = [spike.term for spike in word_spikes(store, "default", day(6), day(8)).spikes]
    assert ranked == ["storm", "zebra"]
    paper = word_spikes(store, "default", day(6), day(8), method="paper").spikes
    assert [spike.term for spike in paper] == ["coupon", "zebra", "storm"]


@pytest.mark.parametrize("spammers", [1, 2])
def test_a_flood_does_not_lead_in_a_small_community(store, spammers):
    members = [f"member{number}" for number in range(10)]
    usual = [p for on in range(9) for who in members for p in saying("ice", 5, on, author=who)]
    storm = [p for who in members for p in saying("storm", 1, on=8, author=who)]
    flood = [p for n in range(spammers) for p in saying("coupon", 150, on=8, author=f"seller{n}")]
    put(store, usual + storm + flood)
    ranked = [spike.term for spike in word_spikes(store, "default", day(8), day(8)).spikes]
    assert ranked == ["storm", "coupon"][:spammers]


def test_steady_talk_gives_no_spikes(store):
    put(store, chatter(range(40)))
    assert [word_spikes(store, "default", day(n), day(n + 2)).spikes for n in (5, 20, 35)] == [
        []
    ] * 3


def test_the_baseline_is_the_28_whole_days_before_or_else_the_other_days(store):
    put(store, chatter([*range(25), *range(31, 45)]) + saying("late start", 1, on=30))
    found = word_spikes(store, "default", day(40), day(41))
    assert found.baseline == [day(n) for n in [*range(6, 25), *range(31, 40)]]
    found = word_spikes(store, "default", date.min, day(1))
    assert found.baseline == [day(n) for n in [*range(2, 25), *range(31, 45)]]


def test_contrarian_posts_can_be_compared_on_their_own(store):
    before = [labelled(p, "2_1") for p in saying("cycles", 40, on=0)]
    during = [labelled(p, "5_3") for p in saying("plot", 20, on=1)]
    put(store, chatter(range(2)) + before + during + saying("storm", 50, on=1))
    found = word_spikes(store, "default", day(1), day(1), among="contrarian")
    assert [(spike.term, spike.share) for spike in found.spikes] == [("plot", 1)]


def test_the_command_ranks_phrases_and_names_what_is_wrong(store, cli):
    put(store, chatter(range(4)) + saying("#StormBrenna", 30, on=3))
    lines = cli("words", "--from", day(3), "--to", day(3), "--top", 3, "--json").lines
    assert {line["term"] for line in lines} == {"storm", "brenna", "storm brenna"}
    assert "nothing to compare" in cli("words", "--from", day(0), "--to", day(3), status=1).stderr
    assert "after it ends" in cli("words", "--from", day(3), "--to", day(0), status=1).stderr
    assert "not a day" in cli("words", "--from", "3/6/22", "--to", day(3), status=2).stderr
    assert "can be: default" in cli("daily", "--dataset", "typo", status=1).stderr
