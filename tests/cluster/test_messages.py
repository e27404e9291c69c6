import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from claimwatch.classifiers.classifier import Labels
from claimwatch.ingest.kafka.messages import UnusableError, decode, encode
from claimwatch.records import Coverage, Marker, Post, Removal
from claimwatch.store import rollups
from claimwatch.stream_processors.batch import process
from tests.invented import post

AWKWARD = ["'", "\\", "\0", "%(keys)s", "{a:String}", "\n FORMAT JSON", ";\n", "\U0010ffff" * 2000]
texts = st.text(max_size=20) | st.sampled_from(AWKWARD)
names = texts.filter(bool)
zones = st.integers(-1439, 1439).map(lambda minutes: timezone(timedelta(minutes=minutes)))
times = st.datetimes(datetime(1995, 1, 3), datetime(2025, 1, 1), timezones=zones)  # noqa: DTZ001
counts = st.none() | st.integers(0, 2**63 - 1)
events = st.one_of(
    st.builds(
        Post,
        **dict.fromkeys(("platform", "id", "text", "author", "author_id", "repost_of"), texts),
        key=names,
        revision=st.integers(0, 2**16 - 1),
        created_at=times,
        observed_at=st.none() | times,
        links=st.lists(texts, max_size=2).map(tuple),
        likes=counts,
    ),
    st.builds(Removal, platform=texts, target=names),
    times.flatmap(lambda at: st.builds(Coverage, source=texts, start=st.just(at), end=st.just(at))),
    st.builds(
        lambda at, **rest: Marker(start=at, end=at, previous_end=at, partitions=2**63 - 1, **rest),
        times,
        source=texts,
        complete=st.booleans(),
        partition=st.integers(0, 2**63 - 2),
    ),
)


class Unlabelled:
    def classify(self, texts):
        return [Labels(model="test", not_scored="empty") for _ in texts]


@given(events)
def test_an_event_comes_back_as_it_went(event):
    assert decode(encode("live.2", event)) == ("live.2", event)


@settings(max_examples=8, suppress_health_check=list(HealthCheck))
@given(st.lists(events, min_size=12, max_size=12))
def test_the_store_takes_whatever_is_let_through(store, batch):
    decoded = [decode(encode("default", event))[1] for event in batch]
    outcome = process(decoded, "default", store, Unlabelled())
    posts = sum(isinstance(event, Post) for event in batch)
    assert outcome.stored + outcome.duplicates + outcome.removed == posts
    rollups.refresh(store)


def test_the_longest_names_fit_a_servers_limit_on_a_statement(store):
    longest = [chr(0x10000 + n) + "\U0010ffff" * 1999 for n in range(40)]
    batch = [post(key=name, author=name, platform=longest[0]) for name in longest]
    batch += [Removal(platform=longest[0], kind="author", target=name) for name in longest[:30]]
    decoded = [decode(encode("default", event))[1] for event in batch]
    assert process(decoded, "default", store, Unlabelled()).stored == 10


def test_the_format_is_fixed_and_unknown_fields_are_ignored():
    value = b"""{"version": 1, "dataset": "d", "later": 1, "post": {"platform": "x", "key": "1",
        "id": "1", "created_at": "2022-06-01T14:00:00+02:00", "text": "Hot", "later": []}}"""
    at = datetime(2022, 6, 1, 12, tzinfo=UTC)
    assert decode(value) == ("d", Post(platform="x", key="1", id="1", created_at=at, text="Hot"))


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("created_at", "2022-06-01T12:00:00"),
        ("created_at", "0001-01-01T00:00:00+23:00"),
        ("created_at", "1969-12-31T00:00:00Z"),
        ("observed_at", "9999-12-31T23:59:59-23:00"),
        ("revision", 65_536),
        ("revision", -1),
        ("likes", 2**63),
        ("likes", "5"),
        ("likes", float("nan")),
        ("key", ""),
        ("key", 7),
        pytest.param("key", "k" * 2001, id="long key"),
        pytest.param("author", "a" * 2001, id="long author"),
        pytest.param("text", "t" * 100_001, id="long text"),
        ("text", None),
        ("links", [None]),
    ],
)
def test_a_value_that_the_store_cannot_hold_is_refused_by_name(field, value):
    message = json.loads(encode("default", post()))
    message["post"][field] = value
    with pytest.raises(UnusableError, match=field):
        decode(json.dumps(message).encode())


@pytest.mark.parametrize(
    "change",
    [
        {"version": 2},
        {"dataset": ""},
        {"dataset": "a\n"},
        {"dataset": "a b"},
        {"post": None},
        {"removal": {"platform": "x", "kind": "post", "target": "1"}},
        {"post": None, "removal": {"platform": "x", "kind": "aged", "target": "1"}},
    ],
)
def test_a_wrong_envelope_is_refused(change):
    with pytest.raises(UnusableError):
        decode(json.dumps(json.loads(encode("default", post())) | change).encode())


@given(st.binary() | st.sampled_from([b"[" * 100_000, b"1" * 100_000, b"null", b'"\\ud800"']))
def test_noise_is_refused(value):
    with pytest.raises(UnusableError):
        decode(value)


@pytest.mark.parametrize("change", [{"text": "\ud800"}, {"links": ("l" * 1000,) * 1000}])
def test_what_a_worker_would_refuse_is_not_published(change):
    with pytest.raises(UnusableError):
        encode("default", replace(post(), **change))
