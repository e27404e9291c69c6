import random
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from itertools import product

import pytest

from claimwatch.analytics import posts, totals
from claimwatch.analytics.accounts.activity import most_active
from claimwatch.analytics.band import band
from claimwatch.analytics.selection import Selection
from claimwatch.analytics.words import rising
from claimwatch.errors import UserError
from claimwatch.records import Removal
from claimwatch.store import removals
from tests.invented import labelled, post, put

START = datetime(2022, 6, 1, tzinfo=UTC)
FOURTH = date(2022, 6, 4)
# Each filter, with what it should keep of a post and its labels.
FILTERS = [
    ({"platform": "x"}, lambda p, _: p.platform == "x"),
    ({"model": "new"}, lambda _, labels: labels["model"] == "new"),
    ({"claim": "5"}, lambda _, labels: labels["claim"] in ("5_2", "5_3")),
    ({"claim": "0_0"}, lambda _, labels: labels["claim"] == "0_0"),
    ({"stance": "oppose"}, lambda _, labels: labels["stance"] == "oppose"),
    ({"scored": False}, lambda _, labels: labels["claim"] is None),
    ({"contrarian": True}, lambda _, labels: labels["contrarian"] is True),
    ({"contrarian": False}, lambda _, labels: labels["contrarian"] is False),
    ({"hate": True}, lambda _, labels: labels["hate"] is True),
    ({"hate": False}, lambda _, labels: labels["hate"] is False),
    ({"hate_target": "community"}, lambda _, labels: labels["hate_target"] == "community"),
    ({"words": ("Ice",)}, lambda _, labels: "ice" in labels["terms"]),
    ({"account": "@LOUD"}, lambda p, _: p.author == "loud"),
    ({"search": "ÉTÉ 100%'\\"}, lambda p, _: "été" in p.text),
    ({"reposts": False}, lambda p, _: not p.is_repost),
    ({"outliers": False}, lambda p, _: p.author != "loud"),
    ({"outliers": True}, lambda p, _: p.author == "loud"),
    ({"first": FOURTH, "last": FOURTH}, lambda p, _: p.created_at.date() == FOURTH),
]


@pytest.fixture
def held(store):
    """The posts that should count, after some were edited and some deleted."""
    rng = random.Random(1)
    rows = []
    for number in range(900):
        at = START + timedelta(days=rng.choice([0, 1, 3]), minutes=rng.randrange(1440))
        words = rng.sample(["ice", "sea", "coal", "sun", "été 100%'\\"], 2)
        words += ["storm surge"] * (at.date() == FOURTH and rng.random() < 0.8)
        author = rng.choice(["loud", "", *[f"quiet{number // 2}"] * 4])
        hate = rng.choice([None, False, False, True])
        one = post(
            ", ".join(words),
            at,
            platform=rng.choice(["x", "bluesky"]),
            author=author,
            author_id=rng.choice(["", f"id:{author}"]) if author else "",
            is_repost=rng.random() < 0.3,
        )
        claim = rng.choice([None, "0_0", "0_0", "1_7", "5_2", "5_3"])
        target = rng.choice(["individual", "community"]) if hate else None
        model = rng.choice(["old", "new"])
        rows.append(labelled(one, claim, hate=hate, hate_target=target, model=model))
    put(store, rows)
    put(store, rows[:50], "other")
    posts.count(store, Selection("default"))
    rows[:20] = [labelled(replace(p, text="coal", revision=1), "1_7") for p, _ in rows[:20]]
    put(store, rows[:20])
    gone = [Removal(platform=p.platform, kind="post", target=p.key) for p, _ in rows[-20:]]
    removals.write(store, gone)
    return rows[:-20]


def test_each_filter_keeps_the_posts_that_it_names(store, held):
    for filters, keeps in FILTERS:
        wanted = sorted(p.key for p, labels in held if keeps(p, labels))
        page = posts.page(store, Selection("default", **filters), limit=1000)
        assert wanted
        assert (page.count, sorted(p["key"] for p in page.posts)) == (len(wanted), wanted), filters


def test_the_posts_behind_a_number_are_as_many_as_the_number(store, held):
    rng = random.Random(2)
    clicked = set()
    for case in range(4):
        chosen = [FILTERS[-1], *rng.sample(FILTERS, case % 3)][case % 2 :]
        view = Selection("default", **{k: v for filters, _ in chosen for k, v in filters.items()})
        total = totals.total(store, view)
        numbers = {
            "all": [(total.posts, {})],
            "day": [
                (point.posts, {"first": point.start.date(), "last": point.start.date()})
                for point in totals.series(store, view)
            ],
            "hour": [(p.posts, {"hour": p.start}) for p in totals.series(store, view, "hour")],
            "claim": [(n, {"claim": claim}) for claim, n in total.claims.items()],
            "hate": [(total.hate, {"hate": True})],
            "platform": [
                (figures.posts, {"platform": name})
                for name, figures in totals.platforms(store, view).items()
            ],
            "word": [
                (spike.posts, {"words": (*view.words, spike.term)})
                for spike in rising(store, view).spikes
            ],
            "account": [(a.posts, {"account": a.id}) for a in most_active(store, view, 4)],
        }
        for kind, shown in numbers.items():
            assert kind not in ("day", "hour") or sum(n or 0 for n, _ in shown) == total.posts
            if shown := [each for each in shown if each[0]]:
                number, narrower = rng.choice(shown)
                page = posts.page(store, replace(view, **narrower), limit=1000)
                assert page.count == len(page.posts) == number, (view, narrower)
                clicked.add(kind)
    assert clicked == set(numbers)


def test_the_rollup_gives_the_same_words_as_the_posts(store, held):
    for contrarian, reposts in product([None, True], [None, True, False]):
        counted = Selection("default", FOURTH, FOURTH, contrarian=contrarian, reposts=reposts)
        read = replace(counted, hour=START + timedelta(days=3), hours=24)  # which the rollup lacks
        assert rising(store, counted).spikes == rising(store, read).spikes != []

    put(store, [row for row in held if row[0].author != "loud"], "quiet")
    filtered = rising(store, Selection("default", FOURTH, FOURTH, outliers=False))
    plain = rising(store, Selection("quiet", FOURTH, FOURTH), baseline=filtered.baseline)
    assert filtered.spikes == plain.spikes != []


def test_a_search_finds_the_same_by_the_index_as_by_reading(store):
    rng = random.Random(3)
    pieces = ["Hoax", "hoax", "CO2", "ice", "é", "_", "%", " ", " ", "\\", "-", "\u212a", "k", "🔥"]

    def text():
        return "".join(rng.choices(pieces, k=6))

    held = [post(text()) for _ in range(200)]
    put(store, held)
    store.command("SYSTEM STOP MERGES posts")
    held[:40] = [replace(old, text=text(), revision=1) for old in held[:40]]
    put(store, held[:40])
    removals.write(store, [Removal(platform="x", kind="post", target=p.key) for p in held[-40:]])
    needles = ["hOAx", "oaxic", "co2", "icek", "x", "hoax ", "e_", "%hoax", "x\\", "2-", "absent"]
    for needle in needles:
        page = posts.page(store, Selection("default", search=needle), limit=1000)
        wanted = {p.key for p in held[:-40] if needle.lower().encode() in p.text.encode().lower()}
        assert (page.count, {p["key"] for p in page.posts}) == (len(wanted), wanted), needle
    search = Selection("default", search="co2")
    plan = store.rows(
        f"EXPLAIN indexes = 1 SELECT key FROM posts WHERE {search.where}", **search.values
    )
    assert "by_text" in str(plan)


@pytest.mark.parametrize(
    "filters",
    [
        {"claim": "9"},
        {"stance": "angry"},
        {"search": "a" * 501},
        {"words": ("\ud800",)},
        {"first": date(2022, 2, 1), "last": date(2022, 1, 1)},
    ],
)
def test_a_bad_filter_is_refused(filters):
    with pytest.raises(UserError):
        Selection("default", **filters)


def test_the_band_follows_the_selections_own_share(store):
    rows = [
        labelled(
            post(at=START + timedelta(hours=hour), platform=platform),
            "5_2" if hour % every == 0 else "0_0",
        )
        for hour in range(24 * 20)
        for platform, every in (("x", 2), ("bluesky", 6))
    ]
    put(store, rows)
    for platform, share in ((None, 1 / 3), ("x", 1 / 2)):
        found = band(store, Selection("default", platform=platform))
        assert [each.start.day for each in found] == list(range(15, 21))
        assert all(e.low < share < e.high and abs(e.share - share) < 0.02 for e in found)
    assert band(store, Selection("default"), "hour") == []  # too few posts an hour
    assert band(store, Selection("default", claim="5")) == []
