"""What X's own site loads: GraphQL responses, and single results as Zeeschuimer saves them."""

from collections.abc import Iterator

from claimwatch.ingest.formats import x_v1
from claimwatch.ingest.formats.values import Json, rejecting
from claimwatch.records import Record, Skipped

NAME = "X GraphQL"

_GONE = ("TweetTombstone", "TweetUnavailable")
_RESULTS = ("Tweet", "TweetWithVisibilityResults", *_GONE)


def recognises(record: Json) -> bool:
    data = record.get("data")
    is_response = isinstance(data, dict) and "text" not in data  # the v2 API has the text there
    return _is_result(record) or (is_response and any(_results(data)))


def records(record: Json) -> Iterator[Record]:
    return map(_record, _results(record))


def _is_result(node: Json) -> bool:
    legacy = node.get("legacy")
    is_tweet = isinstance(legacy, dict) and "full_text" in legacy
    return is_tweet or "tombstone" in node or node.get("__typename") in _RESULTS


def _results(node: object) -> Iterator[Json]:
    """The outermost results, wherever a timeline puts them. Quoted tweets lie inside those."""
    if isinstance(node, dict) and _is_result(node):
        yield node
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            if isinstance(child, dict | list):
                yield from _results(child)


@rejecting
def _record(result: Json) -> Record:
    if "tombstone" in result or result.get("__typename") in _GONE:
        return Skipped("tombstone")
    return x_v1.post(_as_v1(result))


def _as_v1(result: Json) -> Json:
    result = result.get("tweet", result)
    legacy = result["legacy"]
    user = _at(result, "core", "user_results", "result") or result.get("user") or {}
    note = _at(result, "note_tweet", "note_tweet_results", "result")
    retweeted = _at(legacy, "retweeted_status_result", "result")
    edits = result.get("edit_control") or {}
    return {
        "id_str": result.get("rest_id"),
        **legacy,
        "user": {"id_str": user.get("rest_id"), **user, **_at(user, "legacy"), **_at(user, "core")},
        "note_tweet": note and {"text": note["text"], "entities": note.get("entity_set")},
        "retweeted_status": _as_v1(retweeted) if retweeted.keys() & {"legacy", "tweet"} else None,
        "edit_history": edits.get("edit_control_initial", edits),
    }


def _at(node: Json, *path: str) -> Json:
    for name in path:
        node = node.get(name) or {}
    return node
