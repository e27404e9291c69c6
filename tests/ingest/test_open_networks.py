import json
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimwatch.ingest.formats import bluesky, mastodon
from claimwatch.records import Post, Removal, Skipped
from tests.ingest.samples import AT, ISO, jsonl, v1, v2
from tests.ingest.test_x_formats import REPOSTS

DID = "did:plc:invented"
URI = f"at://{DID}/app.bsky.feed.post/3k1"
SEEN = AT + timedelta(seconds=2)


def jetstream(version=1, operation="create", collection="app.bsky.feed.post", **fields):
    record = {"text": "Floods again", "createdAt": "2022-03-14T09:26:00.00000000Z"} | fields
    commit = {"operation": operation, "collection": collection, "rkey": "3k1", "record": record}
    if version == 1:
        time_us = int(SEEN.timestamp() * 1e6)
        return {"did": DID, "time_us": time_us, "kind": "commit", "commit": commit}
    kind = "network.bsky.jetstream.subscribeEvents#commit"
    payload = {"$type": kind, "seq": 9, "did": DID, "time": SEEN.isoformat(), **commit}
    return {"$type": "message", "payload": payload}


@pytest.mark.parametrize("version", [1, 2])
def test_jetstream_creates_and_deletes(read, version):
    facets = [{"features": [{"tag": "Flood"}, {"uri": "https://example.org/a"}]}]
    events = [
        jetstream(version, facets=facets, reply={"parent": {"uri": "at://parent"}}),
        jetstream(version, "delete"),
        jetstream(version, "delete", "app.bsky.feed.like"),
    ]
    assert read(json.dumps(events), "events.json").records == [
        Post(
            platform="bluesky",
            key=URI,
            id=URI,
            created_at=AT,
            observed_at=SEEN,
            text="Floods again",
            author=DID,
            author_id=DID,
            url=f"https://bsky.app/profile/{DID}/post/3k1",
            reply_to="at://parent",
            links=("https://example.org/a",),
            hashtags=("flood",),
        ),
        Removal(platform="bluesky", kind="post", target=URI),
        Skipped("Bluesky record that is not a post"),
    ]


@pytest.mark.parametrize(
    ("claimed", "year"),
    [("0000-01-01T00:00:00Z", 2022), ("2999-01-01", 2022), ("2011-05-05", 2011)],
)
def test_a_post_counts_when_it_was_seen_whatever_its_client_claims(claimed, year):
    [post] = bluesky.records(jetstream(createdAt=claimed))
    assert (post.counted_at, post.created_at.year) == (SEEN, year)


def test_each_edit_on_bluesky_outranks_the_one_before():
    events = [jetstream(), *(jetstream(operation="update") for _ in range(3))]
    for event, seconds in zip(events, (0, 0, 30, 80_000), strict=True):
        event["time_us"] = int(AT.timestamp() + seconds) * 10**6
    revisions = [post.revision for event in events for post in bluesky.records(event)]
    assert 0 == revisions[0] < revisions[1] < revisions[2] < revisions[3]


@pytest.mark.parametrize(
    ("account", "removed"),
    [
        ({"active": False, "status": "takendown"}, True),
        ({"active": False, "status": "deleted"}, True),
        ({"active": False, "status": "throttled"}, False),
        ({"active": True}, False),
    ],
)
def test_only_an_account_that_is_gone_is_removed(account, removed):
    [record] = bluesky.records({"did": DID, "kind": "account", "account": account})
    gone = Removal(platform="bluesky", kind="author", target=DID)
    assert record == (gone if removed else Skipped("account event"))


VIEW = {
    "uri": URI,
    "author": {"did": DID, "handle": "ada.example"},
    "record": {"text": "Floods again", "createdAt": ISO},
    "likeCount": 4,
}


def test_a_bluesky_feed_tells_a_repost_from_its_post(read):
    by = {"did": "did:plc:other", "handle": "bo.example"}
    reason = {"$type": "app.bsky.feed.defs#reasonRepost", "by": by, "indexedAt": SEEN.isoformat()}
    feed = {"feed": [{"post": VIEW}, {"post": VIEW, "reason": reason}], "cursor": "a"}
    post, repost = read(json.dumps(feed), "feed.json").records
    assert (post.key, post.author, post.likes, post.created_at) == (URI, "ada.example", 4, AT)
    assert (repost.author, repost.repost_of, repost.created_at) == ("bo.example", URI, SEEN)
    assert repost.key != URI


HTML = (
    '<p>Hot &amp; dry<br>in <a href="https://a.example/tags/spain">#<span>Spain</span></a></p>'
    '<p><a href="https://example.org/long/path"><span class="invisible">https://</span>'
    '<span class="ellipsis">example.org/lo</span><span class="invisible">ng/path</span></a></p>'
)
PLAIN = "Hot & dry\nin #Spain\n\nhttps://example.org/long/path"


def status(number=1, server="a.example", **fields):
    return {
        "id": number,
        "uri": f"https://{server}/users/ada/statuses/{number}",
        "created_at": ISO,
        "content": HTML,
        "account": {"id": 7, "acct": "ada"},
        "reblog": None,
    } | fields


def test_mastodon_html_becomes_plain_text(read):
    post = read(json.dumps([status()], indent=1), "timeline.json").post
    assert (post.platform, post.id, post.author, post.text) == ("mastodon", "1", "ada", PLAIN)
    assert (post.links, post.hashtags) == (("https://example.org/long/path",), ("spain",))


def test_a_boost_reads_what_it_boosts():
    [post] = mastodon.records(status(2, content="", reblog=status(), account={"acct": "bo"}))
    assert (post.id, post.author, post.text, post.repost_of) == ("2", "bo", PLAIN, "1")


def test_a_status_is_known_by_its_uri_and_not_by_one_servers_id(read):
    relayed = status() | {"id": 900}
    first, same, other = read(jsonl(status(), relayed, status(server="b.example"))).posts
    assert first.key == same.key != other.key


def test_mastodon_edits_are_ordered_and_deletes_remove(read):
    times = [None, "2022-03-14T09:26:05Z", "2022-03-20T00:00:00Z", "2022-09-01T00:00:00Z"]
    edits = [{"event": "status.update", "payload": json.dumps(status(edited_at=t))} for t in times]
    *posts, removal = read(jsonl(*edits, {"event": "delete", "payload": "1"})).records
    assert (
        0 == posts[0].revision < posts[1].revision < posts[2].revision < posts[3].revision < 2**16
    )
    assert removal == Removal(platform="mastodon", kind="post", target="1")


def places(node, path=()):
    children = node.items() if isinstance(node, dict) else enumerate(node)
    for name, child in children:
        yield (*path, name)
        if isinstance(child, dict | list):
            yield from places(child, (*path, name))


SHAPES = [*REPOSTS.values(), jetstream(), jetstream(2), VIEW, status(), {"text": "a", "date": ISO}]
ODD = [None, True, -1, 1e300, 10**30, "", "x" * 300, "\ud83d\0", [], [None], {}, {"text": 1}]


@given(st.sampled_from(SHAPES), st.data())
def test_no_odd_field_stops_a_file_or_makes_an_unfit_post(read, shape, data):
    path = data.draw(st.sampled_from(list(places(shape))))
    for odd in ODD:
        record = parent = json.loads(json.dumps(shape))
        for name in path[:-1]:
            parent = parent[name]
        parent[path[-1]] = odd
        result = read(jsonl(v1(text="before"), record, v2(text="after")), "posts.jsonl")
        assert len(result.records) >= 3
        assert (result.texts[0], result.texts[-1]) == ("before", "after")
        for post in result.posts:
            assert 0 < len(post.key) <= 256
            assert b"\0" not in "".join((post.id, post.text, post.author, *post.hashtags)).encode()
