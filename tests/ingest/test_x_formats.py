import json

import pytest

from claimwatch.errors import UserError
from claimwatch.records import Coverage, Post, Removal, Skipped
from tests.ingest.samples import AT, ID, ISO, LONG, OTHER_ID, THIRD_ID, Read, jsonl, v1, v2, write

USERS = [{"id": "77", "username": "ada"}]
CUT = "RT @bo: The reservoir is lower…"


@pytest.fixture
def lines(read):
    return lambda *records: read(jsonl(*records), "posts.jsonl")


def test_a_v2_post_keeps_its_links_tags_and_counts(lines):
    tweet = v2(
        text="Heat &amp; drought #COP27 https://t.co/a",
        entities={
            "urls": [{"url": "https://t.co/a", "expanded_url": "https://example.org/heat"}],
            "hashtags": [{"tag": "COP27"}],
        },
        referenced_tweets=[{"type": "replied_to", "id": OTHER_ID}],
        public_metrics={"like_count": 5, "retweet_count": 2, "reply_count": 0},
        field_from_the_future={"a": 1},
    )
    assert lines({"data": [tweet], "includes": {"users": USERS}}).post == Post(
        platform="x",
        key=ID,
        id=ID,
        created_at=AT,
        text="Heat & drought #COP27 https://t.co/a",
        author="ada",
        author_id="77",
        url=f"https://x.com/ada/status/{ID}",
        reply_to=OTHER_ID,
        links=("https://example.org/heat",),
        hashtags=("cop27",),
        likes=5,
        reposts=2,
        replies=0,
    )


ORIGINAL = v2(OTHER_ID, LONG[:280], note_tweet={"text": LONG}, created_at="2021-01-01T00:00:00Z")
REFERENCE = {"type": "retweeted", "id": OTHER_ID}
V1_ORIGINAL = v1(OTHER_ID, LONG[:140], "bo", extended_tweet={"full_text": LONG})


def graphql(post_id=ID, text="The river is dry.", user="legacy", legacy=(), **fields):
    return {
        "__typename": "Tweet",
        "rest_id": post_id,
        "core": {"user_results": {"result": {"rest_id": "77", user: {"screen_name": "ada"}}}},
        "legacy": {"created_at": v1()["created_at"], "full_text": text, **dict(legacy)},
    } | fields


NOTE = {"note_tweet_results": {"result": {"text": LONG}}}
GRAPHQL_ORIGINAL = graphql(OTHER_ID, LONG[:280], note_tweet=NOTE)
REPOSTS = {
    "v2 page": {
        "data": [v2(text=CUT, referenced_tweets=[REFERENCE])],
        "includes": {"tweets": [ORIGINAL], "users": USERS},
    },
    "v2 stream": {
        "data": v2(text=CUT, referenced_tweets=[REFERENCE]),
        "includes": {"tweets": [ORIGINAL], "users": USERS},
    },
    "v2 renamed": {
        "data": [v2(text=CUT, referenced_posts=[{"type": "reposted", "id": OTHER_ID}])],
        "includes": {"posts": [v2(OTHER_ID, "…", note_post={"text": LONG})], "users": USERS},
    },
    "flattened": v2(text=CUT, referenced_tweets=[REFERENCE | ORIGINAL], author=USERS[0]),
    "v1": v1(text=CUT, retweeted_status=V1_ORIGINAL),
    "v1 search": {"statuses": [v1(text=CUT, retweeted_status=V1_ORIGINAL)]},
    "graphql": graphql(text=CUT, legacy={"retweeted_status_result": {"result": GRAPHQL_ORIGINAL}}),
    "snscrape": {
        "id": int(ID),
        "date": ISO,
        "rawContent": CUT,
        "user": USERS[0],
        "retweetedTweet": {"id": int(OTHER_ID), "rawContent": LONG},
    },
}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("shape", REPOSTS)
def test_a_repost_is_one_post_with_the_originals_whole_text(read, shape, indent):
    post = read(json.dumps(REPOSTS[shape], indent=indent), "posts.json").post
    assert (post.key, post.created_at, post.author) == (ID, AT, "ada")
    assert (post.text, post.is_repost, post.repost_of) == (LONG, True, OTHER_ID)


@pytest.mark.parametrize("record", [V1_ORIGINAL, ORIGINAL, GRAPHQL_ORIGINAL])
def test_the_whole_text_is_taken_from_wherever_it_is(lines, record):
    assert lines(record).post.text == LONG


def test_id_str_wins_over_a_rounded_id(lines):
    assert lines(v1(id=float(ID))).post.key == ID


@pytest.mark.parametrize(
    "edit",
    [
        v2(OTHER_ID, edit_history_tweet_ids=[ID, OTHER_ID]),
        v2(OTHER_ID, edit_history_tweet_ids=[ID]),
        v1(OTHER_ID, edit_history={"edit_tweet_ids": [ID, OTHER_ID]}),
        graphql(
            OTHER_ID, edit_control={"edit_control_initial": {"edit_tweet_ids": [ID, OTHER_ID]}}
        ),
    ],
)
def test_an_edit_is_a_later_revision_of_the_same_post(lines, edit):
    first, second = lines(v2(edit_history_tweet_ids=[ID, OTHER_ID]), edit).posts
    assert (first.key, first.id, first.revision) == (ID, ID, 0)
    assert (second.key, second.id, second.revision) == (ID, OTHER_ID, 1)


def test_a_bad_item_costs_only_itself(lines):
    page = {"data": [v2(), v2(OTHER_ID, created_at="soon"), 7, v2(THIRD_ID)], "includes": {}}
    result = lines(v2(), page)
    assert [post.id for post in result.posts] == [ID, ID, THIRD_ID]
    assert result.rejected_lines == [2, 2]


def test_stream_notices_remove_posts_and_mark_missing_coverage(lines):
    records = lines(
        {"delete": {"status": {"id": 5, "id_str": OTHER_ID}}},
        v1(),
        {"limit": {"track": 12}},
        {"limit": {"track": 40, "timestamp_ms": "1647250000000"}},
        {"scrub_geo": {"user_id": 77}},
        {"data": {"delete": {"tweet": {"id": THIRD_ID}}}},
        {"data": {"user_suspend": {"user": {"id": "77"}}}},
    ).records
    assert records[0] == Removal(platform="x", kind="post", target=OTHER_ID)
    gaps = [(r.end.timestamp(), r.complete) for r in records if isinstance(r, Coverage)]
    assert gaps == [(AT.timestamp(), False), (1_647_250_000, False)]
    assert records[4:] == [
        Skipped("scrub_geo notice"),
        Removal(platform="x", kind="post", target=THIRD_ID),
        Removal(platform="x", kind="author", target="77"),
    ]


def test_compliance_results_are_removals_and_never_posts(lines):
    result = lines(
        {"id": ID, "action": "delete", "created_at": ISO, "reason": "deleted"},
        {"id": "4077", "action": "delete", "created_at": ISO, "reason": "suspended"},
    )
    removed = {(record.kind, record.target) for record in result.records}
    assert removed == {("post", ID), ("author", ID), ("author", "4077")}


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("", "it is empty"),
        (jsonl({"warning": {"code": "FALLING_BEHIND"}}), "warning notice (1)"),
        (jsonl({"errors": [{"title": "Not Found"}]}), "error notice (1)"),
        (
            jsonl({"data": [{"start": ISO, "tweet_count": 9}], "meta": {"total_tweet_count": 9}}),
            "count bucket (1)",
        ),
    ],
)
def test_a_file_with_no_posts_is_a_fault_that_says_why(read, content, why):
    result = read(content, "posts.json")
    assert result.posts == result.rejects == []
    assert why in result.faults[0]


def test_a_graphql_thread_counts_its_entries_and_not_what_they_quote(lines):
    quoting = graphql(quoted_status_result={"result": graphql(THIRD_ID)})
    limited = {"__typename": "TweetWithVisibilityResults", "tweet": GRAPHQL_ORIGINAL}
    entries = [{"content": {"tweet_results": {"result": each}}} for each in (quoting, limited)]
    response = {"data": {"thread": {"entries": entries}}, "errors": [{"message": "partial"}]}
    assert [post.id for post in lines(response).records] == [ID, OTHER_ID]


def test_zeeschuimer_posts_have_their_own_time_and_user(lines):
    items = [graphql(), graphql(OTHER_ID, user="core"), {"__typename": "TweetTombstone"}]
    result = lines(*({"timestamp_collected": 1_700_000_000_000, "data": item} for item in items))
    assert [(post.created_at, post.author) for post in result.posts] == [(AT, "ada")] * 2
    assert result.records[2] == Skipped("tombstone")


def test_snscrape_is_read_under_its_old_names_too(lines):
    tweet = {"id": int(ID), "date": ISO, "content": "Dry.", "renderedContent": "Dry…"}
    post = lines(tweet | {"user": USERS[0], "retweetedTweet": None, "likeCount": 3}).post
    assert (post.key, post.text, post.author, post.likes) == (ID, "Dry.", "ada", 3)


def archived(post_id, text):
    return {"id_str": post_id, "full_text": text, "created_at": v1()["created_at"]}


def test_an_account_archive_is_read_in_all_its_parts(tmp_path):
    parts = {
        "account.js": ("account.part0", [{"account": {"username": "ada", "accountId": "77"}}]),
        "deleted-tweets.js": ("deleted_tweets.part0", [{"tweet": archived(THIRD_ID, "Gone.")}]),
        "follower.js": ("follower.part0", [{"follower": {"accountId": "5"}}]),
        "note-tweet.js": (
            "note_tweet.part0",
            [{"noteTweet": {"createdAt": ISO, "core": {"text": LONG}}}],
        ),
        "tweets.js": ("tweets.part0", [{"tweet": archived(ID, LONG[:270] + "…")}]),
        "tweets-part1.js": ("tweets.part1", [archived(OTHER_ID, "Short.")]),
    }
    for name, (part, items) in parts.items():
        write(tmp_path, f"window.YTD.{part} = {json.dumps(items, indent=2)}", f"x/data/{name}")
    write(tmp_path, "draw(a,text,time,b)\ndraw(c,d,e,f)", "x/assets/main.js")
    result = Read(tmp_path / "x")
    assert {(post.id, post.author, post.text) for post in result.posts} == {
        (ID, "ada", LONG),
        (OTHER_ID, "ada", "Short."),
    }
    assert Removal(platform="x", kind="post", target=THIRD_ID) in result.records
    assert result.rejects == result.faults == []
    with pytest.raises(UserError, match="'follower' part"):
        Read(tmp_path / "x/data/follower.js")


def test_a_delete_notice_holds_whatever_a_collector_has_added(lines):
    notice = {"_id": 1, "collected": ISO, "delete": {"status": {"id_str": ID}}}
    assert lines(notice).records == [Removal(platform="x", kind="post", target=ID)]


def test_a_scraped_repost_whose_original_has_gone_keeps_its_own_text(lines):
    tweet = {"id": ID, "date": ISO, "rawContent": "RT @bo: Dry", "user": {"username": "ada"}}
    post = lines(tweet | {"retweetedTweet": {"id": OTHER_ID}}).post
    assert (post.text, post.is_repost, post.repost_of) == ("RT @bo: Dry", True, OTHER_ID)
