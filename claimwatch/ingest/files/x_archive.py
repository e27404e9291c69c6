"""The archive that X gives an account's owner: JSON behind a line of script that is never run."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from claimwatch.ingest.formats import values, x_v1, x_v2
from claimwatch.ingest.formats.times import moment
from claimwatch.ingest.formats.values import Json, identifier, rejecting, string
from claimwatch.records import Post, Record, Rejected, Removal, Skipped

NAME = "X account archive"
ASSIGNMENT = re.compile(r"\s*(?:window\.YTD\.(\w+)\.part\d+|Grailbird\.data\.(tweets)_\w+)\s*=")

_TWEETS = ("tweet", "tweets", "community_tweet", "twitter_circle_tweet")
_DELETED = ("deleted_tweet", "deleted_tweets")
PARTS = (*_TWEETS, *_DELETED, "account", "note_tweet")


@dataclass(slots=True)
class Archive:
    """What the tweets of one archive leave to its other files: their author and long texts."""

    handle: str = ""
    account_id: str = ""
    long_texts: dict[datetime, str] = field(default_factory=dict)

    def records(
        self, part: str, objects: Iterable[tuple[int, Json | Rejected]]
    ) -> Iterator[tuple[int, Record]]:
        for line, value in objects:
            yield line, value if isinstance(value, Rejected) else _record(value, part, self)


@rejecting
def _record(value: Json, part: str, archive: Archive) -> Record:
    if part == "account":
        account = value["account"]
        archive.handle = string(account["username"])
        archive.account_id = string(account["accountId"])
        return Skipped("account details")
    if part == "note_tweet":
        note = value["noteTweet"]
        written = moment(note["createdAt"]).replace(microsecond=0)
        archive.long_texts[written] = values.readable(note["core"]["text"])
        return Skipped("long text of another tweet")
    tweet = value.get("tweet", value)
    if part in _DELETED:
        target = identifier(tweet.get("id_str") or tweet["id"])
        return Removal(platform="x", kind="post", target=target)
    return _completed(x_v1.post(tweet), archive)


def _completed(post: Post, archive: Archive) -> Post:
    # Nothing links a long text to its tweet but the second in which both were written.
    long_text = archive.long_texts.get(post.created_at, "")
    author = post.author or archive.handle
    return replace(
        post,
        text=long_text if long_text and long_text[:20] in post.text else post.text,
        author=author,
        author_id=post.author_id or archive.account_id,
        url=x_v2.url(author, post.id),
    )
