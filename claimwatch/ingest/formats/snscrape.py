"""Tweets as snscrape and twscrape write them in JSON."""

from collections.abc import Iterator

from claimwatch.ingest.formats import values, x_v2
from claimwatch.ingest.formats.times import moment
from claimwatch.ingest.formats.values import Json, count, identifier, rejecting, string
from claimwatch.records import Post, Record

NAME = "snscrape"


def recognises(record: Json) -> bool:
    return "retweetedTweet" in record and isinstance(record.get("user"), dict)


def records(tweet: Json) -> Iterator[Record]:
    yield _post(tweet)


@rejecting
def _post(tweet: Json) -> Record:
    post_id = identifier(tweet.get("id_str") or tweet["id"])
    retweeted = tweet["retweetedTweet"] or {}
    # An original that has gone is only a reference, with an id.
    original = retweeted if retweeted.keys() & {"rawContent", "content"} else tweet
    text = values.readable(original["rawContent" if "rawContent" in original else "content"])
    author = string(tweet["user"].get("username"))
    links = original.get("links") or original.get("outlinks") or ()
    return Post(
        platform="x",
        key=post_id,
        id=post_id,
        created_at=moment(tweet["date"]),
        text=text,
        author=author,
        author_id=string(tweet["user"].get("id")),
        url=x_v2.url(author, post_id),
        is_repost=bool(retweeted),
        repost_of=string(retweeted.get("id")),
        reply_to=string(tweet.get("inReplyToTweetId")),
        links=values.links(link["url"] if isinstance(link, dict) else link for link in links),
        hashtags=values.hashtags_in(text),
        likes=count(tweet.get("likeCount")),
        reposts=count(tweet.get("retweetCount")),
        replies=count(tweet.get("replyCount")),
    )
