from dataclasses import replace

import pytest

from claimwatch.analytics.daily import daily
from claimwatch.records import Removal
from claimwatch.settings import Settings
from claimwatch.store import purge, removals, rollups
from claimwatch.store.connection import Store
from claimwatch.stream_processors.batch import process
from tests.invented import post, put
from tests.store.disk import files_with

SECRET = "The climate needs quokkaberry farms."


@pytest.fixture
def feed(store, classifier):
    return lambda *events, dataset="default": process(events, dataset, store, classifier)


def keys(store, table="current_posts"):
    return sorted(row["key"] for row in store.rows(f"SELECT key FROM {table}"))


def deletion(target, platform="x", kind="post"):
    return Removal(platform=platform, kind=kind, target=target)


def let_days_pass(store, days):
    for table, time in (
        ("removals", "removed_at"),
        ("notices", "removed_at"),
        ("purges", "started_at"),
    ):
        rows = store.rows(f"SELECT * REPLACE ({time} - INTERVAL {days} DAY AS {time}) FROM {table}")
        store.command(f"TRUNCATE TABLE {table}")
        store.insert(table, rows)


def test_a_removed_post_leaves_every_dataset_at_once_with_its_reposts(store, feed):
    gone = post(key="1")
    repost = post(key="2", is_repost=True, repost_of="1")
    feed(gone, repost, post(key="3"), post(key="1", platform="mastodon"))
    feed(gone, post(key="3"), dataset="other")
    assert daily(store, "default")[0].posts == 4
    feed(deletion("1"))
    assert keys(store) == ["1", "3", "3"]
    assert [daily(store, name)[0].posts for name in ("default", "other")] == [2, 1]
    assert feed(gone, repost, dataset="new").removed == 2


def test_handles_match_in_any_case(store, feed):
    feed(
        post(key="1", author="ÉmileZ"), post(key="2", is_repost=True, repost_of="1"), post(key="3")
    )
    rollups.refresh(store)
    feed(deletion("éMILEz", kind="author"))
    assert keys(store) == ["3"] and daily(store, "default")[0].posts == 1
    assert feed(post(author="ÉMILEZ")).removed == 1


def test_deleting_any_version_removes_them_all(store, feed):
    """Each story is a post's batches. A digit is a version, and d1 the deletion of version 1."""
    stories = [
        "0 1 2 d0",
        "0 1 2 d1",
        "0 1 2 d2",
        "0 d1 1",
        "d1 0,1",
        "0,1,2 d1",
        "d2 2 0",
        "0,d1,1",
    ]
    firsts = [post(key=f"{story}:0") for story in stories]
    batches = [[], [], [], []]
    for story, first in zip(stories, firsts, strict=True):
        events = {str(n): replace(first, id=f"{story}:{n}", revision=n) for n in range(3)}
        events |= {f"d{n}": deletion(f"{story}:{n}") for n in range(3)}
        for batch, names in zip(batches, story.split(), strict=False):
            batch.extend(events[name] for name in names.split(","))
    for batch in batches:
        feed(*batch)
        store.command("OPTIMIZE TABLE posts FINAL")
    assert keys(store) == []
    assert feed(*firsts).removed == len(stories)


def test_only_the_bluesky_deletions_that_matter_are_kept_for_good(store, feed):
    held, late, racing = (post(key=key, platform="bluesky") for key in ("held", "late", "racing"))
    paused = post(key="paused", platform="bluesky", author_id="did:plc:back")
    feed(held, paused)
    names = ["held", "late", "racing", *(f"never{n}" for n in range(3000))]
    feed(
        *(deletion(name, "bluesky") for name in names),
        deletion("did:plc:back", "bluesky", "author"),
    )
    assert feed(late).removed == 1
    put(store, [racing])  # as by a worker that had checked just before the deletion came
    rollups.refresh(store, terms=False)
    assert keys(store) == []

    let_days_pass(store, 3)
    assert purge.purge_if_due(store)
    assert not store.rows("SELECT 1 FROM notices") and keys(store, "posts") == []
    assert len(store.rows("SELECT 1 FROM removals FINAL")) == 4
    back = post(key="new", platform="bluesky", author_id="did:plc:back")
    assert feed(held, late, racing, paused, back).removed == 4
    assert keys(store) == ["new"]


def test_a_purge_erases_the_text_and_its_words_from_every_file(home):
    with Store(Settings()) as store:
        put(store, [post(SECRET, key="1", hashtags=("quokkaberry",)), post(SECRET, key="2")])
        rollups.refresh(store)
        put(store, [post("The climate needs wombat farms.", key="3")])
        store.command("OPTIMIZE TABLE posts FINAL")
        rollups.refresh(store)
        removals.write(store, [deletion("1"), deletion("2")])
        rollups.refresh(store)
    assert len({path.parents[1] for path in files_with(home, "quokkaberry")}) >= 2

    with Store(Settings()) as store:
        words = "SELECT term, posts FROM term_counts FINAL WHERE posts > 0 ORDER BY term"
        before = store.rows(words)
        assert purge.purge_if_due(store)
        assert files_with(home, "quokkaberry") == []
        assert files_with(home, "needs wombat farms")
        assert store.rows(words) == before and keys(store) == ["3"]


def test_a_purge_is_due_only_after_a_removal_and_hours_after_the_last(store):
    put(store, [post(key="1"), post(key="2")])
    assert not purge.purge_if_due(store)
    removals.write(store, [deletion("1")])
    assert purge.purge_if_due(store)
    removals.write(store, [deletion("2")])
    assert not purge.purge_if_due(store) and "2" in keys(store, "posts")
    let_days_pass(store, 1)
    assert purge.purge_if_due(store) and keys(store, "posts") == []
    let_days_pass(store, 1)
    assert not purge.purge_if_due(store)


def test_a_purge_of_more_posts_than_one_statement_holds(store):
    store.command(
        "INSERT INTO posts (dataset, platform, key, created_at) "
        "SELECT 'default', 'x', toString(number), '2022-06-01' FROM numbers(20001)"
    )
    removals.write(store, [deletion(str(n)) for n in range(20_000)])
    purge.purge(store)
    assert keys(store, "posts") == ["20000"]
