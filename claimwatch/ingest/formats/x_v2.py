"""X API v2: responses, stream messages, twarc's pages and flattened lines, compliance events."""

from collections.abc import Iterator
from typing import Any

from claimwatch.ingest import identity
from claimwatch.ingest.formats import values
from claimwatch.ingest.formats.times import moment
from claimwatch.ingest.formats.values import Json, count, identifier, rejecting, string
from claimwatch.records import Post, Record, Removal, Skipped

NAME = "X API v2"

_POST_FIELDS = {
    *("edit_history_tweet_ids", "referenced_tweets", "note_tweet", "public_metrics", "__twarc"),
    *("edit_history_post_ids", "referenced_posts", "note_post"),
}
_ACCOUNT_GONE = ("user_delete", "user_suspend", "user_protect")
_EVENTS = {"delete", *_ACCOUNT_GONE}


def recognises(record: Json) -> bool:
    if "text" in record:
        nested = any(isinstance(record.get(name), dict | list) for name in _POST_FIELDS)
        return nested and "id" in record and "author.username" not in record
    if isinstance(data := record.get("data"), dict) and not _EVENTS.isdisjoint(data):
        return True
    if "errors" in record and record.keys() <= {"errors", "data", "title", "detail", "type"}:
        return True
    return not {"includes", "__twarc", "matching_rules"}.isdisjoint(record) or (
        isinstance(meta := record.get("meta"), dict)
        and not {"result_count", "total_tweet_count"}.isdisjoint(meta)
    )


def records(payload: Json) -> Iterator[Record]:
    """One record for each item of `data`. What is in `includes` only completes those."""
    data = payload if "text" in payload else payload.get("data")
    if not data:
        yield Skipped("error notice" if payload.keys() & {"errors", "title"} else "empty page")
        return
    users, posts = _included(payload, "users"), _included(payload, "tweets", "posts")
    for item in data if isinstance(data, list) else [data]:
        yield _record(item, users, posts)


def _included(payload: Json, *names: str) -> dict[str, Json]:
    try:
        included = payload["includes"]
        return {str(item["id"]): item for name in names for item in included.get(name) or ()}
    except values.MISSHAPEN:
        return {}


@rejecting
def _record(item: Json, users: dict[str, Json], posts: dict[str, Json]) -> Record:
    if "text" in item:
        return _post(item, users, posts)
    if "tweet" in item.get("delete", ()):
        return Removal(platform="x", kind="post", target=identifier(item["delete"]["tweet"]["id"]))
    for event in _ACCOUNT_GONE:
        if event in item:
            return Removal(
                platform="x", kind="author", target=identifier(item[event]["user"]["id"])
            )
    if item.keys() & {"author_id", "conversation_id", "edit_history_tweet_ids"}:
        raise KeyError("text")
    return Skipped("count bucket" if "start" in item else "X object that is not a post")


def _post(post: Json, users: dict[str, Json], posts: dict[str, Json]) -> Post:
    post_id = identifier(post["id"])
    key, revision = identity.version(
        post_id, [*map(identifier, _renamed(post, "edit_history_%s_ids"))]
    )
    references = {ref["type"]: ref for ref in _renamed(post, "referenced_%ss")}
    repost = references.get("retweeted") or references.get("reposted") or {}
    # A repost's own text is cut short. twarc's flattening moves the original into the reference.
    original = repost if "text" in repost else posts.get(string(repost.get("id")), post)
    note = _renamed(original, "note_%s") or {}
    text = values.readable(note.get("text") or original["text"])
    entities = note.get("entities") or original.get("entities") or {}
    author_id = string(post.get("author_id"))
    author = string((post.get("author") or users.get(author_id) or post).get("username"))
    metrics = post.get("public_metrics") or {}
    return Post(
        platform="x",
        key=key,
        id=post_id,
        revision=revision,
        created_at=moment(post.get("created_at") or identity.snowflake_time(post_id)),
        text=text,
        author=author,
        author_id=author_id,
        url=url(author, post_id),
        is_repost=bool(repost) or text.startswith("RT @"),
        repost_of=string(repost.get("id")),
        reply_to=string(references.get("replied_to", {}).get("id")),
        links=links(entities) or values.links_in(text),
        hashtags=hashtags(entities) or values.hashtags_in(text),
        likes=count(metrics.get("like_count")),
        reposts=count(metrics.get("retweet_count", metrics.get("repost_count"))),
        replies=count(metrics.get("reply_count")),
    )


def _renamed(post: Json, pattern: str) -> Any:
    """A field that X has renamed from "tweet" to "post"."""
    return post.get(pattern % "tweet") or post.get(pattern % "post") or {}


def url(author: str, post_id: str) -> str:
    return f"https://x.com/{author or 'i'}/status/{post_id}"


def links(entities: Json) -> tuple[str, ...]:
    """Where a post's links lead, in every version of X's `entities`."""
    return values.links(
        link.get("unwound_url") or link.get("expanded_url") or link.get("url")
        for link in entities.get("urls") or ()
    )


def hashtags(entities: Json) -> tuple[str, ...]:
    return values.hashtags(
        tag.get("tag") or tag.get("text") for tag in entities.get("hashtags") or ()
    )
