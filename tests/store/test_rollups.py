from datetime import date

import pytest

from claimwatch.analytics.daily import daily
from claimwatch.records import Removal
from claimwatch.store import removals, rollups
from tests.invented import labelled, post, put


def term_counts(store):
    sql = "SELECT term, posts FROM term_counts FINAL WHERE among = 'all' AND posts > 0"
    return {row["term"]: row["posts"] for row in store.rows(sql)}


def test_a_post_written_twice_counts_once(store):
    once = post("ice")
    for _ in range(2):
        put(store, [once])
        assert daily(store, "default")[0].posts == 1
    assert term_counts(store) == {"": 1, "ice": 1}


def test_new_labels_and_removals_reach_the_rollups(store):
    relabelled, gone = post("ice"), post("snow")
    put(store, [labelled(relabelled, "5_3"), gone])
    assert daily(store, "default")[0].claims["5_3"] == 1
    put(store, [labelled(relabelled, "2_1")])
    removals.write(store, [Removal(platform="x", kind="post", target=gone.id)])
    [day] = daily(store, "default")
    assert (day.posts, day.claims["5_3"], day.claims["2_1"]) == (1, 0, 1)
    assert term_counts(store) == {"": 1, "ice": 1}


def test_only_changed_days_are_recounted(store):
    put(store, [post(at="2022-06-01T12:00"), post(at="2022-06-02T12:00")])
    assert len(rollups.refresh(store)) == 2
    assert rollups.refresh(store) == set()
    put(store, [post(at="2022-06-01T13:00")])
    assert rollups.refresh(store) == {("default", date(2022, 6, 1))}


def test_a_recount_during_a_write_that_then_dies_is_not_the_last_word(store, monkeypatch):
    insert = store.insert

    def recount_insert_and_die(table, rows):
        if table != "posts":
            return insert(table, rows)
        rollups.refresh(store)
        insert(table, rows)
        raise KeyboardInterrupt

    monkeypatch.setattr(store, "insert", recount_insert_and_die)
    with pytest.raises(KeyboardInterrupt):
        put(store, [post()])
    assert daily(store, "default")[0].posts == 1
