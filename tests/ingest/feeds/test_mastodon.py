from datetime import UTC, datetime, timedelta

import pytest

from claimwatch.errors import UserError
from claimwatch.records import Coverage, Post
from tests.ingest.feeds.networks import Instance, Reply, http

TOKEN = "s3cret-token"


@pytest.fixture
def instance():
    with http(Instance()) as instance:
        yield instance


def ago(**time):
    return (datetime.now(UTC) - timedelta(**time)).replace(microsecond=0)


def test_a_restart_pages_through_all_that_it_missed(following, instance):
    terms = "climate change\n#IPCC"
    with following("mastodon", instance.url, terms=terms) as before:
        before.until(lambda: before.covered)
    missed = [instance.publish(("climatechange", "ipcc")) for _ in range(85)]
    instance.publish(("cats",))
    with following("mastodon", instance.url, terms=terms) as run:
        run.until(lambda: run.covered)
    assert sorted(run.ids) == sorted(missed)
    assert run.covered[0][0] == before.covered[0][1]
    assert all(stretch.complete for stretch in run.of(Coverage))


def test_the_first_page_is_kept_but_its_time_is_not_called_covered(following, instance):
    started, arrived = datetime.now(UTC), ago(hours=2)
    instance.publish(at=ago(days=30))
    instance.publish(at=ago(hours=1), created=ago(days=900))
    recent = instance.publish(at=arrived, created=ago(hours=3))
    with following("mastodon", instance.url) as run:
        run.until(lambda: run.covered)
    assert [(post.id, post.observed_at) for post in run.of(Post)] == [(recent, arrived)]
    assert run.totals.skipped == {"backdated": 2}
    assert [each.start for each in run.of(Coverage) if not each.complete] == [arrived]
    assert run.covered[0][0] >= started


def test_deletions_and_edits_are_found_by_asking_again(following, instance):
    deleted, edited, unlisted, *_ = [instance.publish(at=ago(hours=1)) for _ in range(25)]
    with following("mastodon", instance.url) as run:
        run.until(lambda: len(run.ids) == 25)
    del instance.statuses[deleted]
    instance.statuses[edited] |= {"edited_at": ago(minutes=1).isoformat(), "content": "Edited."}
    instance.unlisted = {unlisted}
    with following("mastodon", instance.url) as run:
        instance.requests.clear()
        run.until(
            lambda: sum(edited in query.get("id[]", ()) for _, query, _ in instance.requests) > 2
        )
    assert run.removed == [("post", deleted)]
    assert [(post.text, post.revision > 0) for post in run.of(Post)] == [("Edited.", True)]


def test_a_server_without_lookups_removes_nothing_and_says_so(following, instance):
    instance.looks_up = False
    instance.publish()
    with following("mastodon", instance.url) as run:
        run.until(lambda: run.said("deletions will be missed"))
        instance.publish()
        run.until(lambda: len(run.ids) == 2)
    assert not run.removed


def test_faults_back_off_and_lose_nothing(following, instance):
    reset = (datetime.now(UTC) + timedelta(seconds=280)).isoformat()
    limit = {"X-RateLimit-Remaining": "0", "X-RateLimit-Limit": "300", "X-RateLimit-Reset": reset}
    instance.faults = [
        Reply(b"<html>Bad gateway</html>", 502),
        Reply(chunks=[b'[{"id": "1']),
        Reply(b"<html>Maintenance</html>"),
        Reply({"not": "a list"}),
        Reply({"error": "Too many requests"}, 429, limit),
    ]
    wanted = instance.publish()
    with following("mastodon", instance.url) as run:
        run.until(lambda: run.covered)
    assert run.ids == [wanted]
    assert run.stop.waits[:4] == [2, 4, 8, 16]
    assert 150 < run.stop.waits[4] < 300


def test_a_stalled_reply_is_given_up(following, instance, monkeypatch):
    monkeypatch.setenv("CLAIMWATCH_FEED_SILENCE_SECONDS", "1")
    with following("mastodon", instance.url) as run:
        instance.faults.append(Reply(chunks=iter(run.future.exception, None)))
        run.until(lambda: run.said("timed out"))
        instance.publish()
        run.until(lambda: run.ids)


def test_a_misshapen_status_is_counted_and_passed(following, instance):
    broken, sound = instance.publish(), instance.publish()
    del instance.statuses[broken]["account"]
    with following("mastodon", instance.url) as run:
        run.until(lambda: run.covered)
    assert (run.ids, run.totals.unreadable) == ([sound], 1)


def test_a_bad_token_is_one_error_that_does_not_show_it(following, instance, monkeypatch):
    monkeypatch.setenv("CLAIMWATCH_MASTODON_TOKEN", TOKEN)
    instance.faults = [Reply({"error": f"The access token {TOKEN} is invalid"}, 401)] * 2
    with following("mastodon", instance.url) as run:
        error = run.fails()
    assert isinstance(error, UserError) and "CLAIMWATCH_MASTODON_TOKEN" in str(error)
    assert TOKEN not in str([error, run.notes])
    assert len(instance.faults) == 1 and instance.requests[-1][2] == f"Bearer {TOKEN}"


def test_closed_timelines_are_an_error_and_not_a_quiet_day(following, instance):
    instance.access = "authenticated"
    with following("mastodon", instance.url) as run:
        assert "Set CLAIMWATCH_MASTODON_TOKEN" in str(run.fails())
    assert not run.events
