from datetime import date, timedelta

import pytest

from claimwatch.analytics.accounts import activity
from claimwatch.analytics.accounts.groups import groups
from claimwatch.analytics.selection import Selection
from tests.invented import labelled, post, put

ALL = Selection("default")
CLAIM = "Secret satellite records prove polar ice sheets keep growing every single winter"


@pytest.fixture
def crowded(store):
    """One account with 30 contrarian posts, one with 12 unscored, and 20 with a post each."""
    loud = [
        labelled(
            post(f"@user{n} Hoax number {n % 3} https://t.co/{n}", author=("loud", "LOUD")[n % 2]),
            "5_3" if n % 3 else "5_2",
        )
        for n in range(30)
    ]
    foreign = [labelled(post(f"Hallo {n}", author="foreign"), None) for n in range(12)]
    nameless = [labelled(post("Hallo", author=""), None) for _ in range(50)]
    others = [labelled(post(f"Mine {n}"), "5_3" if n < 2 else "0_0") for n in range(20)]
    put(store, loud + foreign + nameless + others)
    return store


def test_outliers_come_most_active_first_with_their_evidence(crowded, cli):
    loud, foreign = cli("accounts", "--json").lines
    assert loud["author"].lower() == "loud"
    assert (loud["posts"], loud["distinct_texts"], loud["contrarian"]) == (30, 3, 30)
    assert list(loud["claims"].items()) == [("5_3", 20), ("5_2", 10)]
    assert (foreign["posts"], foreign["contrarian"], foreign["contrarian_share"]) == (
        12,
        None,
        None,
    )
    shown = cli("accounts")
    assert "2 of 22 accounts" in shown.stderr and "without outliers" in shown.stdout


def test_an_account_has_its_latest_name_in_the_selection(store, monkeypatch):
    monkeypatch.setattr(activity, "_NAMES_A_STATEMENT", 2)
    written = [(n, day) for n in range(3) for day in range(1, n + 3)]
    put(
        store,
        [post(at=f"2022-06-0{d}", author=f"{n} on {d}", author_id=str(n)) for n, d in written],
    )
    found = activity.most_active(store, Selection("default", last=date(2022, 6, 3)))
    assert [(a.id, a.author, a.posts) for a in found] == [
        ("x:1", "1 on 3", 3),
        ("x:2", "2 on 3", 3),
        ("x:0", "0 on 2", 2),
    ]


@pytest.mark.parametrize("others", [1, 2, 3, 12])
def test_an_outlier_is_found_in_a_panel_where_every_account_posts_often(store, others):
    panel = [post(author=f"member{n}") for n in range(others) for _ in range(20)]
    put(store, panel + [post(author="loud") for _ in range(100)])
    assert activity.census(store, ALL) == activity.Census(others + 1, 60, 1, 100)


def test_unique_content_by_claim(crowded):
    found = [(u.claim, u.posts, u.distinct_texts) for u in activity.unique_content(crowded, ALL)]
    assert found == [("all", 32, 5), ("5_3", 22, 4), ("5_2", 10, 1)]


def test_shares_without_the_outliers_and_with_each_account_once_a_day(crowded):
    whole, day = activity.shares(crowded, ALL, 10)
    assert (whole.day, str(day.day)) == (None, "2022-06-01")
    assert (day.contrarian_share, day.without_outliers, day.once_a_day) == pytest.approx(
        (32 / 50, 2 / 20, 3 / 21)
    )


def test_an_empty_store_has_nothing_to_show(store):
    assert activity.census(store, ALL).accounts == 0
    assert activity.shares(store, ALL, 10) == activity.unique_content(store, ALL) == []


def test_a_group_needs_three_accounts_alike_text_and_a_short_time(store):
    def burst(day, authors, text=CLAIM, minutes=2, **fields):
        return [
            post(text.format(n=n), f"2022-06-{day:02}T10:{n * minutes:02}", author=author, **fields)
            for n, author in enumerate(authors)
        ]

    put(
        store,
        burst(1, "abc", CLAIM + " word{n}")
        + burst(2, "cab", "Wind turbines quietly slaughter countless rare eagles")
        + burst(3, "defg")
        + burst(4, "hij", minutes=25)
        + burst(5, "kkl")
        + burst(6, "mno", is_repost=True)
        + burst(7, "pqr", "Climate hoax")
        + burst(8, "stu", "Polar ice alpha{n} beta{n} gamma{n} delta{n}"),
    )
    found = groups(store, ALL, timedelta(minutes=10), 10)
    assert [("".join(g.accounts), g.occasions, g.posts) for g in found] == [
        ("abc", 2, 6),
        ("defg", 1, 4),
    ]
    assert found[1].example == CLAIM
