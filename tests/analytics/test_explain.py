from datetime import UTC, date, datetime

import pytest

from claimwatch.analytics.explain.explanation import explain, explain_days
from claimwatch.analytics.explain.periods import periods
from claimwatch.analytics.explain.repeats import Excess, Repeat
from claimwatch.analytics.explain.trigger import suggest
from claimwatch.analytics.selection import Selection
from claimwatch.store import rollups
from tests.invented import labelled, post, put

DAY = date(2022, 6, 8)


def at(n, day=8):
    return f"2022-06-{day:02}T{n % 24:02}:30"


def ordinary(days=range(1, 9)):
    """48 posts a day. A quarter are contrarian: two parts 2_1 to one part 1_7."""
    claims = ["2_1", "2_1", "1_7", *["0_0"] * 9]
    return [
        labelled(post(f"Thought {day}{n:02} on warming", at(n, day)), claims[n % 12])
        for day in days
        for n in range(48)
    ]


def crowd(text, claim="5_3", **fields):
    return [labelled(post(text.format(n=n), at(n), **fields), claim) for n in range(36)]


def test_words_that_rose_among_contrarian_posts_are_listed_apart(store):
    put(store, ordinary() + crowd("Plot {n}") + crowd("Rain {n}", "0_0"))
    found = explain_days(store, "default", DAY, DAY)
    assert {word.term for word in found.words} == {"plot", "rain"}
    assert [word.term for word in found.contrarian_words] == ["plot"]


def test_words_claims_repeats_and_the_excess_are_counted(store):
    spam = [
        labelled(
            post(f"@Nia Hurricane Zed is a hoax https://t.co/{n}", at(n), author="spam"), "1_7"
        )
        for n in range(24)
    ]
    link = crowd("Hurricane number {n}", "0_0", links=("https://example.org/zed",))
    put(store, ordinary() + spam + link)
    found = explain_days(store, "default", DAY, DAY)
    assert (found.posts, found.expected_posts, len(found.baseline_days)) == (108, 48, 7)
    assert found.words[0].term == "hurricane"
    assert found.contrarian_words == []  # one account's words are shown as a repeat, below
    risen = found.claims[0]
    assert (risen.claim, risen.posts) == ("1_7", 28)
    assert risen.points == pytest.approx(100 * (28 / 36 - 1 / 3))
    assert risen.per_cent == pytest.approx(100 * (28 / 12 - 1))
    assert [(text.posts, text.accounts) for text in found.texts] == [(24, 1)]
    assert found.links == [Repeat("https://example.org/zed", 36, 36, 0)]
    assert found.mentions == [Repeat("nia", 24, 1, 24)]
    assert found.excess == Excess(60, pytest.approx(28 / 60), pytest.approx(24 / 60))
    assert found.contrarian_excess == Excess(24, 1, 1)

    hours = [datetime(2022, 6, 8, hour, tzinfo=UTC) for hour in (3, 5)]
    found = explain(store, "default", *hours)
    assert (found.posts, found.expected_posts, found.texts[0].posts) == (10, 4, 2)


def test_the_trigger_follows_the_evidence(store):
    def star(claim, **fields):
        return [labelled(post("My view on warming", at(0), author="Star", **fields), claim)]

    cases = {
        "flood": ("natural event", crowd("The flood, take {n}")),
        "summit": ("political event", crowd("At COP31, take {n}")),
        "reposts": ("contrarian influencer", crowd("RT @star: The flood is fake", is_repost=True)),
        "replies": ("convinced influencer", star("0_0", key="p") + crowd("No {n}", reply_to="p")),
        "mentions": ("contrarian influencer", star("5_3") + crowd("@star yes {n}")),
        "stranger": ("unclear", crowd("@star no {n}")),
        "both": ("unclear", crowd("The senate and the flood {n}")),
        "one_account": ("unclear", crowd("The flood, take {n}", author="spam")),
        "nothing": ("unclear", []),
    }
    for name, (_, extra) in cases.items():
        put(store, ordinary(range(5, 9)) + extra, name)
    rollups.refresh(store)
    start, end = (datetime(2022, 6, day, tzinfo=UTC) for day in (8, 9))
    baseline = [date(2022, 6, day) for day in (5, 6, 7)]
    for name, (kind, _) in cases.items():
        trigger = suggest(store, periods(store, Selection(name, DAY, DAY), start, end, baseline))
        assert (name, trigger.kind) == (name, kind) and trigger.evidence


def test_a_range_with_no_baseline_or_no_posts_claims_nothing(store, cli):
    put(store, crowd("\x1b[2J The flood"))
    (found,) = cli("explain", "--from", "0001-01-01", "--to", "9999-12-31", "--json").lines
    assert (found["posts"], found["expected_posts"], found["excess"]) == (36, None, None)
    assert found["trigger"]["kind"] == "unclear"
    shown = cli("explain", "--from", DAY, "--to", DAY).stdout
    assert "36 posts by 36 accounts" in shown and "\x1b" not in shown
    assert explain_days(store, "default", date(2020, 1, 1), date(2020, 1, 1)).posts == 0
