import random
from dataclasses import replace

import pytest

from claimwatch.analytics.daily import daily
from claimwatch.classifiers.classifier import Classifier
from claimwatch.errors import StoreError, UserError
from claimwatch.records import Rejected, Removal, Skipped
from claimwatch.stream_processors import embedded
from claimwatch.stream_processors.batch import Outcome, process
from claimwatch.stream_processors.embedded import load
from tests.invented import post


def texts(store):
    return sorted(row["text"] for row in store.rows("SELECT text FROM current_posts"))


def test_a_second_load_classifies_and_changes_nothing(store, classifier, monkeypatch):
    posts = [post("Global warming is a hoax"), post(""), post("it's \\ 100%s {x:String} '); --")]
    assert process(posts, "a", store, classifier) == Outcome(3, 0, 0)
    before = store.rows("SELECT * FROM posts ORDER BY key")
    monkeypatch.setattr(classifier, "classify", lambda texts: texts and pytest.fail())
    assert process(posts, "a", store, classifier) == Outcome(0, 3, 0)
    assert store.rows("SELECT * FROM posts ORDER BY key") == before
    assert texts(store) == sorted(p.text for p in posts)
    assert {row["model"] for row in before} == {classifier.version}


def test_a_key_is_the_dataset_platform_and_id_and_never_the_time(store, classifier):
    first = post(key="it's\\%s")
    later = post(key=first.key, at="2022-07-01T00:00")
    assert process([first, later], "a", store, classifier) == Outcome(1, 1, 0)
    assert process([later], "a", store, classifier) == Outcome(0, 1, 0)
    assert process([replace(first, platform="bluesky")], "a", store, classifier).stored == 1
    assert process([first], "b", store, classifier).stored == 1


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_an_edit_is_one_post_with_its_latest_text(store, classifier, order):
    versions = [
        post("first", "2022-06-01T23:59", key="k"),
        post("second", "2022-06-02T00:01", key="k", id="k2", revision=1),
    ]
    for number in order:
        process([versions[number]], "a", store, classifier)
        counted = daily(store, "a")
    assert texts(store) == ["second"]
    assert [(str(day.day), day.posts) for day in counted] == [("2022-06-02", 1)]


def test_a_large_batch_of_long_keys_is_looked_up_whole(store, classifier):
    posts = [post("", key=f"{number:'>250}") for number in range(2000)]
    assert process(posts, "a", store, classifier).stored == 2000
    assert process(posts, "a", store, classifier).duplicates == 2000


def test_every_record_is_counted_once(store, classifier):
    kept, gone = post(), post()
    records = [
        kept,
        kept,
        gone,
        Removal(platform="x", kind="post", target=gone.id),
        Skipped("warning"),
        Rejected(file="f", line=1, reason="bad", raw=""),
    ]
    tally = load(records, "a", store, classifier)
    assert (tally.read, tally.stored, tally.duplicates, tally.rejected) == (6, 1, 1, 1)
    assert tally.skipped == {"deleted post": 1, "deletion notice": 1, "warning": 1}


def test_overlapping_batches_end_as_if_processed_in_turn(store, classifier, monkeypatch):
    monkeypatch.setattr(embedded, "BATCH_EVENTS", 5)
    draw = random.Random(3)
    keys = [(f"k{draw.randrange(10)}", draw.randrange(3)) for _ in range(30)]
    posts = [post(f"{key} {edit}", key=key, revision=edit) for key, edit in keys]
    tally = load(posts, "a", store, classifier)
    latest = dict(sorted(keys))
    assert (tally.stored, tally.duplicates) == (len(latest), 30 - len(latest))
    assert texts(store) == [f"{key} {edit}" for key, edit in latest.items()]


def test_a_load_runs_the_model_once_on_each_new_post(store, monkeypatch):
    monkeypatch.setattr(embedded, "BATCH_EVENTS", 4)
    monkeypatch.setattr("claimwatch.classifiers.classifier._REMEMBERED", 8)
    classifier, seen = Classifier(), []
    run = classifier.model.probabilities
    monkeypatch.setattr(classifier.model, "probabilities", lambda *a: seen.extend(a[0]) or run(*a))
    posts = [post(f"it is the heat {number}") for number in range(30)]
    process(posts[:5], "a", store, Classifier())
    load(posts, "a", store, classifier)
    assert seen == [p.text for p in posts[5:]]


def test_nothing_is_stored_after_a_batch_that_failed(store, classifier, monkeypatch):
    def failing(batch, *rest):
        if batch and batch[0].text == "b":
            raise StoreError("full")
        return process(batch, *rest)

    monkeypatch.setattr(embedded, "BATCH_EVENTS", 1)
    monkeypatch.setattr(embedded, "process", failing)
    with pytest.raises(StoreError, match="full"):
        load(map(post, "abcde"), "a", store, classifier)
    assert texts(store) == ["a"]


def test_what_came_before_a_failure_of_the_source_is_stored(store, classifier, monkeypatch):
    monkeypatch.setattr(embedded, "BATCH_EVENTS", 2)

    def source():
        yield from map(post, "abcde")
        raise UserError("cut off")

    with pytest.raises(UserError, match="cut off"):
        load(source(), "a", store, classifier)
    assert texts(store) == list("abcde")
