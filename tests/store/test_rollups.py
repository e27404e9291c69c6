from contextlib import suppress
from datetime import date

import pytest

from claimwatch.analytics.daily import daily
from claimwatch.records import Removal
from claimwatch.store import removals, rollups
from tests.invented import labelled, post, put

LONG_AGO = "INSERT INTO changes SELECT * REPLACE (now() - 1000 AS noted_at) FROM changes"


def term_counts(store):
    rollups.refresh(store)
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


def test_a_write_that_outlasts_the_wait_for_it_is_still_counted(store):
    one, columns = labelled(post("ice"))
    with rollups.changing(store, [("default", one.created_at.date())]):
        store.command(LONG_AGO)
        rollups.refresh(store)
        assert rollups.refresh(store) == set()
        store.insert("posts", [{"dataset": "default", "created_at": one.created_at, **columns}])
    assert term_counts(store) == {"": 1, "ice": 1}


def test_a_write_that_an_earlier_engine_never_saw_end_is_recounted_only_once(store):
    store.command(
        "INSERT INTO changes SELECT 'default', today(), 'killed', 1, now() - uptime() - 5"
    )
    assert len(rollups.refresh(store)) == 1
    assert rollups.refresh(store) == set()


def test_a_recount_wins_after_the_clock_is_put_back(store):
    put(store, [post("ice")])
    rollups.refresh(store)
    for table in ("label_counts", "term_counts"):
        ahead = "recounted_at + INTERVAL 1 DAY AS recounted_at"
        store.command(f"INSERT INTO {table} SELECT * REPLACE ({ahead}) FROM {table}")
    put(store, [post("ice")])
    assert daily(store, "default")[0].posts == 2
    assert term_counts(store) == {"": 2, "ice": 2}


@pytest.mark.parametrize("dies", [False, True])
def test_a_slow_recount_cannot_bring_back_what_a_quicker_one_left_out(store, monkeypatch, dies):
    gone = post("snow")
    put(store, [post("ice"), gone])
    store.command("CREATE TABLE in_flight AS term_counts")
    command = store.command

    def overtaken(sql, **values):
        if "INSERT INTO term_counts" not in sql:
            return command(sql, **values)
        monkeypatch.setattr(store, "command", command)
        command(sql.replace("INTO term_counts", "INTO in_flight"), **values)
        removals.write(store, [Removal(platform="x", kind="post", target=gone.id)])
        rollups.refresh(store)
        command("INSERT INTO term_counts SELECT * FROM in_flight")
        if dies:
            command(LONG_AGO)
            raise KeyboardInterrupt
        return None

    monkeypatch.setattr(store, "command", overtaken)
    with suppress(KeyboardInterrupt):
        rollups.refresh(store)
    assert term_counts(store) == {"": 1, "ice": 1}
