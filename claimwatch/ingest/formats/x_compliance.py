"""The results of X's batch compliance jobs: posts and accounts that must be removed."""

from collections.abc import Iterator
from dataclasses import replace

from claimwatch.ingest import identity
from claimwatch.ingest.formats.values import Json, identifier, rejecting
from claimwatch.records import Record, Removal, Skipped

NAME = "X compliance results"


def recognises(record: Json) -> bool:
    return record.keys() >= {"id", "action", "reason"} and "text" not in record


def records(result: Json) -> Iterator[Record]:
    record = _record(result)
    yield record
    # A result does not say whether its id is an account's or a post's. A long id can be either,
    # and never both, so removing it as both removes the right one.
    if isinstance(record, Removal) and identity.snowflake_time(record.target):
        yield replace(record, kind="post")


@rejecting
def _record(result: Json) -> Record:
    if result["action"] != "delete" or result["reason"] == "scrub_geo":
        return Skipped("compliance notice")
    return Removal(platform="x", kind="author", target=identifier(result["id"]))
