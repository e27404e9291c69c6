"""Twitter API v1.1: tweets, the notices of its stream, and the tweets of an account's archive."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from claimwatch.ingest import identity
from claimwatch.ingest.formats import values, x_v2
from claimwatch.ingest.formats.times import moment
from claimwatch.ingest.formats.values import Json, count, identifier, rejecting, string
from claimwatch.records import Coverage, Post, Record, Removal, Skipped

NAME = "Twitter API v1.1"

UNTIMED_LIMIT = Skipped("limit notice")
_AUTHOR_FIELDS = {"screen_name", "user.screen_name", "user_screen_name", "username", "author"}
_NOTICES = {
    *("delete", "limit", "warning", "scrub_geo", "disconnect"),
    *("status_withheld", "user_withheld", "friends", "friends_str"),
}


def recognises(record: Json) -> bool:
    if len(record) <= 2 and any(isinstance(record.get(name), dict | list) for name in _NOTICES):
        return True
    if isinstance(deleted := record.get("delete"), dict) and "status" in deleted:
        return True  # whatever fields a collector has added
    tweet = _unwrapped(record)
    if "text" not in tweet and "full_text" not in tweet:
        return False
    if isinstance(user := tweet.get("user"), dict) and "screen_name" in user:
        return "id_str" in tweet or "id" in tweet
    # With its author in a field of its own, the tweet has been flattened into a row.
    is_flat = isinstance(user, str) or not _AUTHOR_FIELDS.isdisjoint(tweet)
    return "id_str" in tweet and not is_flat


def records(record: Json) -> Iterator[Record]:
    yield _record(_unwrapped(record))


def _unwrapped(record: Json) -> Json:
    return wrapped if isinstance(wrapped := record.get("tweet"), dict) else record


@rejecting
def _record(record: Json) -> Record:
    if "text" in record or "full_text" in record:
        return post(record)
    if "status" in record.get("delete", ()):
        return Removal(platform="x", kind="post", target=_id(record["delete"]["status"]))
    if "timestamp_ms" in record.get("limit", ()):
        return dropped_before(moment(record["limit"]["timestamp_ms"]))
    return Skipped(f"{min(_NOTICES.intersection(record))} notice")


def dropped_before(end: datetime) -> Coverage:
    """What a limit notice means. It gives no start, so only its last second is marked."""
    return Coverage(source="x", start=end - timedelta(seconds=1), end=end, complete=False)


def post(tweet: Json) -> Post:
    post_id = _id(tweet)
    key, revision = identity.version(post_id, [*map(identifier, _history(tweet))])
    retweeted = tweet.get("retweeted_status") or {}
    original = retweeted or tweet
    whole = original.get("note_tweet") or original.get("extended_tweet") or original
    text = values.readable(whole["text"] if whole.get("full_text") is None else whole["full_text"])
    entities = whole.get("entities") or {}
    user = tweet.get("user") or {}
    author = string(user.get("screen_name"))
    return Post(
        platform="x",
        key=key,
        id=post_id,
        revision=revision,
        created_at=moment(tweet.get("created_at") or identity.snowflake_time(post_id)),
        text=text,
        author=author,
        author_id=string(user.get("id_str") or user.get("id") or tweet.get("user_id_str")),
        url=x_v2.url(author, post_id),
        is_repost=bool(retweeted) or text.startswith("RT @"),
        repost_of=_id(retweeted) if "id_str" in retweeted or "id" in retweeted else "",
        reply_to=string(
            tweet.get("in_reply_to_status_id_str") or tweet.get("in_reply_to_status_id")
        ),
        links=x_v2.links(entities) or values.links_in(text),
        hashtags=x_v2.hashtags(entities) or values.hashtags_in(text),
        likes=count(tweet.get("favorite_count")),
        reposts=count(tweet.get("retweet_count")),
        replies=count(tweet.get("reply_count")),
    )


def _id(tweet: Json) -> str:
    """The number under `id` may have been rounded on its way here, so `id_str` comes first."""
    found = identifier(tweet.get("id_str") or tweet["id"])
    if not found.isdigit():
        raise ValueError(f"the id {found!r} is not a whole number")
    return found


def _history(tweet: Json) -> list[object]:
    """The ids of a tweet's versions, as the API or an account's archive lists them."""
    info = tweet.get("edit_info") or {}
    archived = info.get("initial") or info.get("edit", {}).get("editControlInitial") or {}
    listed = (tweet.get("edit_history") or {}).get("edit_tweet_ids")
    return list(listed or archived.get("editTweetIds") or ())
