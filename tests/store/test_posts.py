import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from claimwatch.analytics.daily import daily
from claimwatch.store import posts
from tests.invented import labelled, post, put


def held(store):
    rows = store.rows("SELECT key, revision, toDayOfMonth(day) AS on FROM current_posts")
    return sorted(tuple(row.values()) for row in rows)


def test_writers_that_never_saw_each_other_leave_one_copy_of_each_post(store):
    rng = random.Random(0)
    keys, best = [f"k{n:02}" for n in range(40)], {}
    for _ in range(5):
        batch = [(key, rng.randrange(3), rng.randrange(1, 4)) for key in rng.sample(keys, 25)]
        put(store, [post(at=f"2022-06-0{on}T12:00", key=k, revision=n) for k, n, on in batch])
        for key, revision, _ in batch:
            best[key] = max(revision, best.get(key, 0))
        assert [copy[:2] for copy in held(store)] == sorted(best.items())
    assert sum(day.posts or 0 for day in daily(store, "default")) == len(best)


def test_an_edit_leaves_its_old_day_in_the_same_write(store, monkeypatch):
    first = post(key="k")
    put(store, [first])
    old = posts.find(store, "default", [("x", "k")])
    edit = replace(first, revision=1, created_at=first.created_at + timedelta(days=1))
    monkeypatch.setattr(store, "rows", lambda *_, **__: 1 / 0)  # it dies before it can look again
    with pytest.raises(ZeroDivisionError):
        posts.write(store, "default", [labelled(edit)], old.values())
    monkeypatch.delattr(store, "rows")
    assert held(store) == [("k", 1, 2)]


def test_a_late_tombstone_cannot_take_the_copy_that_another_writer_kept(store, monkeypatch):
    put(store, [post(key="k")])
    insert = store.insert

    def overtaken(table, rows):
        if table == "posts" and rows and rows[0]["gone"] == "moved":
            monkeypatch.setattr(store, "insert", insert)
            put(store, [post(key="k", revision=1)])
        insert(table, rows)

    monkeypatch.setattr(store, "insert", overtaken)
    put(store, [post(key="k", revision=1, at="2022-06-02T00:00")])
    assert held(store) == [("k", 1, 1)]


def test_a_second_copy_goes_even_if_the_clock_was_put_back(store):
    ahead = datetime.now(UTC) + timedelta(hours=1)
    put(store, [labelled(post(key="k", at="2022-06-02T00:00"), stored_at=ahead)])
    put(store, [post(key="k")])
    assert held(store) == [("k", 0, 1)]
