"""Bluesky: Jetstream events of both versions, and the post views that its API returns."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from claimwatch.ingest import identity
from claimwatch.ingest.formats import values
from claimwatch.ingest.formats.times import moment
from claimwatch.ingest.formats.values import Json, count, identifier, rejecting, string
from claimwatch.records import Post, Record, Removal, Skipped

NAME = "Bluesky"

_POSTS = "app.bsky.feed.post"
# An account is also inactive while it is throttled or out of sync, and its posts then still stand.
_STILL_THERE = ("throttled", "desynchronized")


def recognises(record: Json) -> bool:
    return (
        ("did" in record and ("kind" in record or "seq" in record))
        or (record.get("$type") == "message" and "payload" in record)
        or (isinstance(view := record.get("post", record), dict) and _is_view(view))
    )


def _is_view(view: Json) -> bool:
    return "uri" in view and ("record" in view or "value" in view)


def records(message: Json) -> Iterator[Record]:
    """One record. An event's post is observed at the time that Jetstream witnessed it."""
    yield _view(message) if "uri" in message or "post" in message else _event(message)


@rejecting
def _event(message: Json) -> Record:
    event = message.get("payload", message)
    kind = event.get("kind") or event["$type"].rpartition("#")[2]
    if kind == "account":
        account = event["account"]
        if account["active"] is False and account.get("status") not in _STILL_THERE:
            return Removal(platform="bluesky", kind="author", target=identifier(event["did"]))
    if kind != "commit":
        return Skipped(f"{string(kind)[:40]} event")
    commit = event.get("commit", event)
    if commit["collection"] != _POSTS:
        return Skipped("Bluesky record that is not a post")
    uri = identifier(f"at://{identifier(event['did'])}/{_POSTS}/{identifier(commit['rkey'])}")
    if commit["operation"] == "delete":
        return Removal(platform="bluesky", kind="post", target=uri)
    witnessed = event.get("time_us") or event.get("time")
    seen = moment(witnessed) if witnessed else None
    post = _post(uri, commit["record"], seen)
    delay = (seen or post.created_at) - post.created_at
    revision = max(identity.revision_after(delay), 1) if commit["operation"] == "update" else 0
    return replace(post, observed_at=seen, revision=revision)


@rejecting
def _view(item: Json) -> Record:
    view = item.get("post", item)
    indexed = view.get("indexedAt") or view.get("indexed_at")
    record = view.get("record") or view["value"]
    if record.get("$type", _POSTS) != _POSTS:
        return Skipped("Bluesky record that is not a post")
    post = _post(identifier(view["uri"]), record, moment(indexed) if indexed else None)
    post = replace(
        post,
        author=string((view.get("author") or {}).get("handle")) or post.author,
        likes=count(view.get("likeCount", view.get("like_count"))),
        reposts=count(view.get("repostCount", view.get("repost_count"))),
        replies=count(view.get("replyCount", view.get("reply_count"))),
    )
    reason = item.get("reason") or {}
    if not reason.get("$type", "").endswith("#reasonRepost"):
        return post
    did = identifier(reason["by"]["did"])
    uri = identifier(reason.get("uri") or f"{post.key}#repost:{did}")
    return replace(
        post,
        key=uri,
        id=uri,
        created_at=moment(reason["indexedAt"]),
        author=string(reason["by"].get("handle")) or did,
        author_id=did,
        is_repost=True,
        repost_of=post.key,
        reply_to="",
    )


def _post(uri: str, record: Json, seen: datetime | None) -> Post:
    did, _, rkey = uri.removeprefix("at://").split("/")
    text = values.readable(record["text"])
    features = [
        each for facet in record.get("facets") or () for each in facet.get("features") or ()
    ]
    embed = record.get("embed") or {}
    card = (embed.get("media") or embed).get("external") or {}
    tags = [*(each.get("tag") for each in features), *(record.get("tags") or ())]
    return Post(
        platform="bluesky",
        key=uri,
        id=uri,
        created_at=_created_at(record, seen),
        text=text,
        author=did,  # events carry no handle
        author_id=did,
        url=f"https://bsky.app/profile/{did}/post/{rkey}",
        reply_to=string((record.get("reply") or {}).get("parent", {}).get("uri")),
        links=values.links(each.get("uri") for each in (*features, card)),
        hashtags=values.hashtags([*tags, *values.hashtags_in(text)]),
    )


def _created_at(record: Json, seen: datetime | None) -> datetime:
    """The client writes this time, so it may be absurd, or later than the post was seen."""
    try:
        claimed = moment(record.get("createdAt") or record.get("created_at"))
    except values.MISSHAPEN:
        if seen is None:
            raise
        return seen
    return min(claimed, seen or claimed)
