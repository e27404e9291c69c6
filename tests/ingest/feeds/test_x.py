import time
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimwatch.errors import UserError
from claimwatch.ingest.feeds import x, x_rules
from claimwatch.ingest.feeds.search_terms import SearchTerms
from claimwatch.records import Post
from tests.ingest.feeds.networks import Reply, XService, alive, http, line, tweet

TOKEN = "s3cret%3Dtoken"
RULE = '("climate change" OR #climatechange) -is:retweet'


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setenv("CLAIMWATCH_X_TOKEN", TOKEN)
    monkeypatch.setattr(x, "SEARCH_DELAY", timedelta(0))
    with http(XService()) as service:
        yield service


def asked(service, ending):
    return [query for path, query, _ in service.requests if path.endswith(ending)]


def test_only_our_own_stale_rules_are_replaced(following, service):
    theirs = [{"id": "1", "value": "cats", "tag": "pets"}, {"id": "2", "value": "dogs"}]
    service.rules = [*theirs, {"id": "3", "value": "old terms", "tag": "claimwatch"}]
    service.streams = [Reply(chunks=alive(line(tweet(1, "pets", "1")), line(tweet(2))))]
    with following("x", service.url) as run:
        run.until(lambda: run.ids == ["2"])
    assert service.rules == [*theirs, {"id": "1000", "value": RULE, "tag": "claimwatch"}]
    assert run.said("2 other stream rules") and run.totals.skipped.total() == 1
    (post,) = run.of(Post)
    assert (post.author, post.observed_at) == ("ada", post.created_at)
    assert {token for *_, token in service.requests} == {f"Bearer {TOKEN}"}


def test_a_users_rule_with_the_same_value_stands_in_for_ours(following, service):
    service.rules = [{"id": "5", "value": RULE, "tag": "mine"}]
    service.streams = [Reply(chunks=alive(line(tweet(1, "mine", "5"))))]
    with following("x", service.url) as run:
        run.until(lambda: run.ids == ["1"])
    assert len(service.rules) == 1


def test_refused_rules_are_an_error_before_any_post_is_paid_for(following, service):
    service.most_rules = 0
    with following("x", service.url) as run:
        assert "RulesCapExceeded" in str(run.fails())
    assert not asked(service, "/stream")


@given(st.lists(st.text("abc", min_size=20, max_size=100), min_size=1))
def test_every_term_is_in_a_rule_that_is_short_enough(terms):
    rules = x_rules.queries(SearchTerms(terms), "-is:retweet lang:en")
    assert all(len(rule) <= 512 and rule.endswith(") -is:retweet lang:en") for rule in rules)
    assert all(f'"{term}"' in "".join(rules) for term in terms)


def test_a_drop_mid_message_is_filled_by_search(following, service):
    whole, cut = line(tweet(1)), line(tweet(2))[:40]
    service.streams = [
        Reply(chunks=[whole[:9], whole[9:] + b"\r\n", b"not json\r\n", cut]),
        Reply(chunks=alive(line(tweet(4)))),
    ]
    service.searches = [
        Reply({"data": [tweet(3)["data"]], "meta": {"result_count": 1, "next_token": "b"}}),
        Reply({"data": [tweet(2)["data"]], "meta": {"result_count": 1}}),
    ]
    with following("x", service.url) as run:
        run.until(lambda: len(run.ids) == 4)
    assert sorted(run.ids) == ["1", "2", "3", "4"] and run.totals.unreadable == 1
    first, hole, second = run.covered
    assert hole == (first[1], second[0])
    searches = asked(service, "/recent")
    assert (searches[0]["query"], searches[1]["pagination_token"]) == ([RULE], ["b"])


@pytest.mark.parametrize(("hours", "searches"), [("1", 1), ("0", 0)])
def test_a_hole_that_is_not_filled_stays_a_gap(following, service, monkeypatch, hours, searches):
    monkeypatch.setenv("CLAIMWATCH_X_CATCH_UP_HOURS", hours)
    service.searches = [Reply({"title": "Forbidden"}, 403)]
    with following("x", service.url) as before:
        before.until(lambda: before.covered)
    with following("x", service.url) as run:
        run.until(lambda: run.said("is a gap") and run.covered)
    assert run.covered[0][0] > before.covered[0][1]
    assert len(asked(service, "/recent")) == searches


def test_each_kind_of_failure_has_its_documented_back_off(following, service):
    goodbye = line({"errors": [{"title": "operational-disconnect"}]})
    reset = {"x-rate-limit-remaining": "0", "x-rate-limit-reset": str(int(time.time()) + 900)}
    service.streams = [
        *[Reply(chunks=[]), Reply(chunks=[]), Reply(chunks=alive(goodbye))],
        *[Reply(b"", 503)] * 8,
        *[Reply({"connection_issue": "TooManyConnections"}, 429)] * 2,
        Reply({}, 429, reset),
        Reply(chunks=alive(line(tweet(1)))),
    ]
    with following("x", service.url) as run:
        run.until(lambda: run.ids)
    assert run.stop.waits[:-1] == [0.25, 0.5, 0.75, 5, 10, 20, 40, 80, 160, 320, 320, 60, 120]
    assert 700 < run.stop.waits[-1] <= 900


def test_a_silent_stream_is_given_up_and_covers_no_time(following, service, monkeypatch):
    def silence():
        yield line(tweet(1))
        time.sleep(60)

    monkeypatch.setenv("CLAIMWATCH_FEED_SILENCE_SECONDS", "2")
    monkeypatch.setenv("CLAIMWATCH_X_CATCH_UP_HOURS", "0")
    service.streams = [Reply(chunks=silence()), Reply(chunks=alive(line(tweet(2))))]
    with following("x", service.url) as run:
        run.until(lambda: run.ids == ["1", "2"])
    assert run.said("silent for 2 s")
    assert run.covered[1][0] - run.covered[0][1] >= timedelta(seconds=2)


def test_a_message_without_end_is_refused(following, service):
    service.streams = [Reply(chunks=iter(lambda: b"x" * 65_536, None))]
    with following("x", service.url) as run:
        run.until(lambda: run.said("over 5,000,000 bytes"))


@pytest.mark.parametrize(
    ("status", "title", "cure"),
    [
        (401, "Unauthorized", "CLAIMWATCH_X_TOKEN"),
        (402, "CreditsDepleted", "credits"),
        (403, "Forbidden", "access"),
        (429, "UsageCapExceeded", "usage cap"),
    ],
)
def test_what_no_retry_can_cure_is_one_error(following, service, status, title, cure):
    service.streams = [Reply({"title": title, "detail": f"Bearer {TOKEN}"}, status)]
    with following("x", service.url) as run:
        error = run.fails()
    assert isinstance(error, UserError) and cure in str(error)
    assert TOKEN not in str([error, run.notes]) and not run.stop.waits
