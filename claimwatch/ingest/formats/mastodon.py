"""Mastodon: statuses as its API returns them, and the streaming messages that wrap them."""

import json
from collections.abc import Iterator

from claimwatch.ingest import identity
from claimwatch.ingest.formats import values
from claimwatch.ingest.formats.times import moment
from claimwatch.ingest.formats.values import Json, count, identifier, rejecting, string
from claimwatch.records import Post, Record, Removal, Skipped

NAME = "Mastodon"


def recognises(record: Json) -> bool:
    is_status = "content" in record and isinstance(record.get("account"), dict)
    return is_status or ("event" in record and ("stream" in record or "payload" in record))


def records(message: Json) -> Iterator[Record]:
    """One record, from a status or from a message with `event` and `payload`."""
    yield _event(message) if "event" in message else _status(message)


@rejecting
def _event(message: Json) -> Record:
    event = message["event"]
    if event == "delete":
        return Removal(platform="mastodon", kind="post", target=identifier(message["payload"]))
    if event not in ("update", "status.update"):
        return Skipped(f"{string(event)[:40]} event")
    payload = message["payload"]
    return _status(json.loads(payload) if isinstance(payload, str) else payload)


@rejecting
def _status(status: Json) -> Record:
    boosted = status.get("reblog") or {}
    original = boosted or status
    body, links = plain(original["content"])
    text = values.readable(f"{original.get('spoiler_text') or ''}\n\n{body}")
    post_id = identifier(status["id"])
    created_at = moment(status["created_at"])
    # An id is one server's own: the URI is the same on every server that relays the status.
    uri = string(status.get("uri")) or post_id
    edited_at = moment(status.get("edited_at") or created_at)
    account = status["account"]
    return Post(
        platform="mastodon",
        key=uri if len(uri) <= identity.MAX_ID_LENGTH else identity.digest(uri),
        id=post_id,
        revision=identity.revision_after(edited_at - created_at),
        created_at=created_at,
        text=text,
        author=string(account.get("acct") or account.get("username")),
        author_id=string(account.get("url") or account.get("id")),
        url=string(status.get("url") or original.get("url")),
        is_repost=bool(boosted),
        repost_of=string(boosted.get("id")),
        reply_to=string(status.get("in_reply_to_id")),
        links=links,
        hashtags=values.hashtags(tag["name"] for tag in original.get("tags") or ())
        or values.hashtags_in(text),
        likes=count(status.get("favourites_count")),
        reposts=count(status.get("reblogs_count")),
        replies=count(status.get("replies_count")),
    )


def plain(content: str) -> tuple[str, tuple[str, ...]]:
    """The text and outward links. Invisible spans stay, since they hold the ends of a link."""
    from selectolax.lexbor import LexborHTMLParser

    if len(content) > values.MAX_TEXT_LENGTH:
        raise ValueError(f"the content is longer than {values.MAX_TEXT_LENGTH:,} characters")
    page = LexborHTMLParser(content.encode(errors="replace"))
    page.strip_tags(["script", "style"])
    for node in page.css("br, p, li, blockquote, pre, div, h1, h2, h3"):
        node.insert_after("\n\n" if node.tag == "p" else "\n")
    anchors = (a for a in page.css("a[href]") if not a.text().startswith(("#", "@")))
    return page.text(), values.links(anchor.attributes["href"] for anchor in anchors)
