import csv
import json
from dataclasses import replace

import pytest

from claimwatch.analytics.audit import sample
from claimwatch.analytics.reviews.examples import reviewed
from claimwatch.analytics.reviews.queue import queue
from claimwatch.analytics.reviews.review import Review, reviews_of, save, withdraw
from claimwatch.analytics.selection import Selection
from claimwatch.errors import UserError
from claimwatch.records import Removal
from claimwatch.store import purge, removals
from tests.in_process import command
from tests.invented import labelled, post, put

ALL = Selection("default")


def waiting(store, order="uncertain"):
    return [(row["key"], row["copies"]) for row in queue(store, ALL, order).posts]


@pytest.mark.parametrize(
    "labels",
    [
        {"claim": "9_9"},
        {"stance": ""},
        {"claim": "0_0", "contrarian": True},
        {"hate": False, "hate_target": "individual"},
    ],
)
def test_a_review_cannot_be_outside_the_taxonomy_or_contradict_itself(labels):
    with pytest.raises(UserError):
        Review(**labels)


def test_the_queue_starts_at_the_models_threshold_and_shows_each_wording_once(store):
    put(
        store,
        [
            labelled(post("Sure.", key="sure"), "5_3", p_contrarian=0.5),
            labelled(post("Barely.", key="barely"), "5_2", p_contrarian=0.31),
            labelled(post("Nearly.", key="nearly"), p_contrarian=0.29),
            labelled(post("@a Copied", "2022-06-01T01:00", key="copied"), p_contrarian=0.01),
            labelled(post("@b copied", key="copy"), p_contrarian=0.01),
            labelled(post("Lunch.", "2022-06-02T12:00", key="lunch", platform=""), None),
        ],
    )
    assert waiting(store) == [
        ("barely", 1),
        ("nearly", 1),
        ("sure", 1),
        ("copied", 2),
        ("lunch", 1),
    ]
    assert waiting(store, "repeated")[0] == ("copied", 2)
    [newest] = (page := queue(store, ALL, "newest", limit=1)).posts
    assert (newest["key"], page.count) == ("lunch", 5)

    save(store, "default", (newest["platform"], "lunch"), Review(claim="0_0"))
    save(store, "default", ("x", "copy"), Review(claim="0_0"))
    assert [key for key, _ in waiting(store)] == ["barely", "nearly", "sure"]
    withdraw(store, "default", ("x", "copy"))
    assert ("copied", 2) in waiting(store)


def test_the_queue_pages_past_a_flood_of_copies(store):
    flood = [post("Copied", "2022-06-02T12:00") for _ in range(70)]
    put(store, [*flood, post(""), *(post(f"Text {n}", f"2022-06-01T1{n}:00") for n in range(3))])
    pages = [queue(store, ALL, "newest", 2, offset) for offset in (0, 2, 4)]
    assert [[(row["text"], row["copies"]) for row in page.posts] for page in pages] == [
        [("Copied", 70), ("Text 2", 1)],
        [("Text 1", 1), ("Text 0", 1)],
        [],
    ]
    assert {page.count for page in pages} == {4}


def test_a_purge_takes_a_posts_key_out_of_the_files_of_reviews_and_audits(store):
    put(store, [post(key, key=key) for key in ("kept", "deleted")])
    save(store, "default", ("x", "deleted"), Review(claim="1_1"))
    audit = sample.draw(store, "default")
    sample.answer(store, audit, {item.id: Review() for item in sample.items(store, audit)})
    removals.write(store, [Removal(platform="x", kind="post", target="deleted")])
    purge.purge(store)
    for table in ("reviews", "audit_frames"):
        assert store.rows(f"SELECT key FROM {table}") == [{"key": "kept"}]


def test_the_queue_hides_what_an_audit_has_yet_to_ask(store):
    put(store, [post(f"Text {n}") for n in range(40)])
    audit = sample.draw(store, "default", size=30)
    items = sample.items(store, audit)
    assert not {row["text"] for row in queue(store, ALL).posts} & {item.text for item in items}
    sample.answer(store, audit, {items[0].id: Review(contrarian=False)})
    assert queue(store, ALL).count == 11


def test_a_review_outlives_new_labels_but_not_an_edit_or_a_deletion(store):
    posts = {key: post(key, key=key) for key in ("kept", "edited", "deleted")}
    put(store, posts.values())
    for key in posts:
        save(store, "default", ("x", key), Review(claim="1_1"))
    save(store, "default", ("x", "kept"), latest := Review(claim="2_1", hate=False))
    put(store, [labelled(posts["kept"], "5_2", model="new"), replace(posts["edited"], revision=1)])
    removals.write(store, [Removal(platform="x", kind="post", target="deleted")])
    for _ in ("hidden", "erased"):
        assert reviews_of(store, "default", [("x", key) for key in posts]) == {
            ("x", "kept"): latest
        }
        assert [(each.key, each.model_claim) for each in reviewed(store, ALL)] == [("kept", "5_2")]
        purge.purge(store)
    with pytest.raises(UserError, match="deleted"):
        save(store, "default", ("x", "deleted"), latest)


def test_the_command_writes_examples_with_empty_cells_for_what_is_unknown(store, tmp_path):
    reviews = {
        "=1+1, they say": Review(claim="5_2", stance="oppose", hate_target="community"),
        "Two\nlines": Review(claim="0_0", hate=False),
        "Stance alone": Review(stance="neutral"),
        "A bare yes": Review(contrarian=True),
        "Overruled": Review(claim="1_1", stance="oppose"),
        "Upheld": Review(claim="2_1"),
        "Too hard": Review(),
    }
    put(store, [post(text, key=text) for text in reviews])
    for text, review in reviews.items():
        save(store, "default", ("x", text), review)
    audit = sample.draw(store, "default")
    ids = {item.text: item.id for item in sample.items(store, audit)}
    for text, verdict in {"Overruled": False, "Upheld": True}.items():
        sample.answer(store, audit, {ids[text]: Review(contrarian=verdict)})

    done = command("reviews", "--out", tmp_path / "reviews.csv", "--json")
    with (tmp_path / "reviews.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [
            ["text", "contrarian", "claim", "stance", "hate", "hate_target"],
            ["'=1+1, they say", "true", "5_2", "oppose", "true", "community"],
            ["Two\nlines", "false", "0_0", "", "false", ""],
            ["Stance alone", "", "", "neutral", "", ""],
            ["A bare yes", "true", "", "", "", ""],
            ["Overruled", "false", "", "oppose", "", ""],
            ["Upheld", "true", "2_1", "", "", ""],
        ]
    origins = [json.loads(line)["audit"] for line in done.stdout.splitlines()]
    assert origins == [None] * 7 + [audit.id] * 2
    assert [each.text for each in reviewed(store, ALL, "audit")] == ["Overruled", "Upheld"]
