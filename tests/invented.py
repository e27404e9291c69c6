"""Invented posts, and a quick way to store them with labels that the test chooses."""

import itertools
from datetime import UTC, datetime

from claimwatch.classifiers.text import prepare
from claimwatch.records import Post
from claimwatch.store import posts
from claimwatch.stream_processors.terms import terms

_numbers = itertools.count(1)


def post(text="The climate is warming.", at="2022-06-01T12:00", **fields):
    number = str(next(_numbers))
    if isinstance(at, str):
        at = datetime.fromisoformat(at).replace(tzinfo=UTC)
    key = fields.get("key", number)
    defaults = {"platform": "x", "key": key, "id": key, "author": f"account{number}"}
    return Post(text=text, created_at=at, **defaults | fields)


def labelled(post, claim="0_0", **labels):
    """A claim of None is a post that was not scored."""
    contrarian = claim and claim != "0_0"
    return post, {
        "model": "test",
        "language": "en",
        "not_scored": None if claim else "off_topic",
        "p_contrarian": claim and (0.9 if contrarian else 0.1),
        "contrarian": contrarian,
        "claim": claim,
        "stance": "oppose" if contrarian else "neutral" if claim else "off_topic",
        "hate": False,
        "hate_target": None,
        "terms": terms(prepare(post.text)),
    } | labels


def put(store, rows, dataset="default"):
    """Store posts, or results of `labelled`."""
    posts.write(store, dataset, [labelled(row) if isinstance(row, Post) else row for row in rows])
