import json
from datetime import UTC, datetime, timedelta

import pytest

from claimwatch.errors import StoreError, UserError
from claimwatch.records import Coverage, Post
from tests.ingest.feeds.networks import DID, commit, drop_mid_frame, event, jetstream

START = datetime(2025, 3, 1, 9, 58, tzinfo=UTC)


def at(seconds):
    return START + timedelta(seconds=seconds)


def stay_silent(connection):
    pass


def test_posts_on_the_subject_count_when_jetstream_saw_them(following):
    frames = [
        commit(1, at(0), created=at(-7200)),
        commit(2, at(1), "My cat sat down."),
        commit(3, at(2), created=at(-400 * 86_400)),
        commit(4, at(-400 * 86_400)),
        commit(5, at(3), rkey="r1", created=at(-7200), operation="update"),
    ]
    with jetstream(frames) as (url, queries), following("bluesky", url) as run:
        run.until(lambda: len(run.ids) == 2)
    first, edit = run.of(Post)
    assert (first.counted_at, edit.counted_at) == (at(0), at(-7200))
    assert first.revision < edit.revision
    assert run.totals.skipped == {"on other subjects": 1, "backdated": 2}
    assert run.covered == [(at(0), at(3))]
    assert queries[0] == {"collections": ["app.bsky.feed.post"], "kinds": ["commit", "account"]}


@pytest.mark.parametrize(
    "stray", [at(3600), at(130_000), datetime.now(UTC) + timedelta(days=1.5), at(10**10)]
)
def test_events_dated_ahead_of_the_stream_count_where_it_is_and_hold_nothing_up(following, stray):
    frames = [
        commit(1, at(0)),
        commit(2, stray, created=at(1)),
        commit(3, stray, rkey="r1", operation="delete"),
        *(commit(n, at(n)) for n in (4, 5)),
    ]
    with jetstream(frames) as (url, _), following("bluesky", url) as run:
        run.until(lambda: "r5" in run.ids)
    assert [post.counted_at for post in run.of(Post)] == [at(0), at(4), at(4), at(5)]
    assert len(run.removed) == 1
    assert run.covered == [(at(0), at(5))] and run.totals.covered_until == at(5)


def test_a_server_whose_clock_is_far_ahead_covers_no_time_that_is_yet_to_come(following):
    began = datetime.now(UTC)
    frames = [commit(n, began + timedelta(days=1.5), created=began) for n in range(1, 21)]
    with jetstream(frames) as (url, _), following("bluesky", url) as run:
        run.until(lambda: len(run.ids) == 20)
    ((start, end),) = run.covered
    assert began <= start <= run.of(Post)[-1].counted_at == end <= datetime.now(UTC)


def test_deletions_and_takedowns_come_through_and_nothing_odd_stops_the_feed(following):
    frames = [
        "not json",
        b"\xff\x00",
        "[]",
        "[" * 100_000,
        event("somethingNew", 1, at(0)),
        commit(2, at(1), record={"text": 5}),
        commit(3, at(2), rkey="old", operation="delete"),
        event("account", 4, at(3), account={"active": False, "status": "takendown"}),
        event("account", 5, at(4), account={"active": True}),
        commit(6, at(5)),
    ]
    with jetstream(frames) as (url, queries), following("bluesky", url) as run:
        run.until(lambda: run.ids == ["r6"])
    assert run.removed == [("post", f"at://{DID}/app.bsky.feed.post/old"), ("author", DID)]
    assert (run.totals.unreadable, run.totals.skipped.total(), len(queries)) == (5, 2, 1)


@pytest.mark.parametrize(
    "fault",
    [
        drop_mid_frame,
        lambda connection: connection.close(),
        json.dumps({"$type": "error", "error": "ConsumerTooSlow"}),
        "x" * 5_000_001,
        stay_silent,
    ],
    ids=["mid-frame", "closed", "error frame", "too large", "silence"],
)
def test_a_lost_connection_resumes_with_no_hole_and_no_repeat(following, monkeypatch, fault):
    if fault is stay_silent:
        monkeypatch.setenv("CLAIMWATCH_FEED_SILENCE_SECONDS", "2")
    first, second, third = (commit(n, at(n)) for n in (1, 2, 3))
    with (
        jetstream([first, second, fault], [second, third]) as (url, queries),
        following("bluesky", url) as run,
    ):
        run.until(lambda: "r3" in run.ids)
    assert run.ids == ["r1", "r2", "r3"]
    assert queries[1]["cursor"] == ["2"]
    assert run.covered[0][0] == at(1) and run.covered[-1][1] == at(3)
    assert run.covered[0][1] >= run.covered[-1][0]
    assert run.said("not connected")


def test_a_batch_that_was_not_delivered_is_read_again(following):
    def refuse(events):
        raise RuntimeError("the disk is on fire")

    first, second = commit(1, at(0)), commit(2, at(1))
    with jetstream([first], [first, second], [first, second]) as (url, queries):
        with following("bluesky", url) as run:
            run.until(lambda: run.ids)
        with following("bluesky", url, deliver=refuse) as run:
            assert isinstance(run.fails(), RuntimeError)
        with following("bluesky", url) as run:
            run.until(lambda: run.ids == ["r2"])
    assert [query.get("cursor") for query in queries] == [None, ["1"], ["1"]]


def test_a_store_that_is_down_is_waited_for(following):
    failures = [StoreError("The store failed.")] * 3

    def flaky(events):
        if failures:
            raise failures.pop()

    with jetstream([commit(1, at(0))]) as (url, _), following("bluesky", url, deliver=flaky) as run:
        run.until(lambda: run.ids == ["r1"])
    assert run.stop.waits == [1, 2, 4]


def test_a_cursor_belongs_to_one_dataset_one_server_and_one_process(following):
    frames = [commit(1, at(0))]
    with jetstream(frames, frames) as (url, queries), jetstream(frames) as (other, other_queries):
        for server, dataset in ((url, "a"), (url, "b"), (other, "a")):
            with following("bluesky", server, dataset=dataset) as run:
                run.until(lambda: run.ids)
                with pytest.raises(UserError, match="already reading"):
                    following("bluesky", server, dataset=dataset).__enter__()
    assert not any("cursor" in query for query in queries + other_queries)


def test_a_damaged_cursor_is_named(following, home):
    with jetstream([commit(1, at(0))]) as (url, _):
        with following("bluesky", url) as run:
            run.until(lambda: run.ids)
        (path,) = (home / "cursors").glob("*.json")
        path.write_text("{")
        with following("bluesky", url) as run:
            assert f"{path} is damaged" in str(run.fails())


def test_an_expired_cursor_takes_what_is_left_and_leaves_a_gap(following):
    info = {"$type": "network.bsky.jetstream.subscribeEvents#info", "name": "OutdatedCursor"}
    later = [json.dumps({"$type": "message", "payload": info})]
    later += [commit(900 + n, at(200_000 + n)) for n in range(12)]
    too_old = (400, '{"error":"CursorTooOld","message":"floor 900"}', {})
    with (
        jetstream([commit(1, at(0)), drop_mid_frame], too_old, later) as (url, queries),
        following("bluesky", url) as run,
    ):
        run.until(lambda: len(run.ids) == 13)
    assert [post.counted_at for post in run.of(Post)[1:]] == [at(200_000 + n) for n in range(12)]
    assert queries[2]["cursor"] == [f"{START.timestamp():.0f}000000"]
    assert run.covered == [(at(0), at(0)), (at(200_000), at(200_011))]
    assert run.said("which is a gap")


def test_refusals_back_off_and_honour_retry_after(following):
    refusals = [(503, "", {})] * 3 + [(429, "", {"Retry-After": "90"})]
    with jetstream(*refusals, [commit(1, at(0))]) as (url, _), following("bluesky", url) as run:
        run.until(lambda: run.ids)
    assert run.stop.waits == [1, 2, 4, 90]


def test_a_server_that_is_not_jetstream_is_an_error(following):
    with jetstream() as (url, _), following("bluesky", f"{url}/subscribe") as run:
        assert isinstance(run.fails(), UserError)
        assert "version 2" in str(run.fails())


def test_other_terms_make_another_source(following):
    sources = []
    with jetstream(*([commit(n, at(n))] for n in (1, 2, 3))) as (url, _):
        for terms in ("ipcc\nnet zero", "Net  Zero\n// a comment\nIPCC", "ipcc"):
            with following("bluesky", url, terms=terms) as run:
                run.until(lambda: run.covered)
            sources.append(run.of(Coverage)[0].source)
    assert sources[0] == sources[1] != sources[2]
    assert sources[0].startswith("bluesky:")
