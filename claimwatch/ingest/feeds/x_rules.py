"""Make an app's stream rules agree with the search terms, and leave its other rules alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from claimwatch.errors import UserError
from claimwatch.ingest.feeds.search_terms import SearchTerms
from claimwatch.ingest.feeds.x_api import XApi

TAG = "claimwatch"
LONGEST_RULE = 512  # the least that any level of access allows, for a rule or a search

_RULES = "/2/tweets/search/stream/rules"


@dataclass(frozen=True)
class Rules:
    ids: frozenset[str]  # of the rules that stand for the terms
    others: int


def queries(terms: SearchTerms, operators: str) -> list[str]:
    clauses = [f'"{term}"' for term in terms.terms if not term.startswith("#")]
    clauses += [f"#{tag}" for tag in terms.hashtags if not tag.isdigit()]
    groups: list[list[str]] = [[]]
    for clause in clauses:
        if len(_query([*groups[-1], clause], operators)) > LONGEST_RULE:
            groups.append([])
        groups[-1].append(clause)
    return [_query(group, operators) for group in groups]


def _query(clauses: Sequence[str], operators: str) -> str:
    return f"({' OR '.join(clauses)}) {operators}".strip()


def reconcile(api: XApi, wanted: Sequence[str]) -> Rules:
    existing = [rule for page in api.pages(_RULES, {}) for rule in page.get("data") or ()]
    # X refuses a second rule with the same value, so one of the user's may stand in for ours.
    ids = {rule["value"]: rule["id"] for rule in existing if rule["value"] in wanted}
    stale = [r["id"] for r in existing if r.get("tag") == TAG and r["value"] not in wanted]
    others = len(existing) - len(ids) - len(stale)
    if stale:  # first, since an app may hold only so many
        reply = api.json(_RULES, {}, {"delete": {"ids": stale}})
        if reply.get("errors"):
            raise UserError(f"X did not delete the rules of earlier terms: {reply['errors']}")
    if missing := [value for value in wanted if value not in ids]:
        reply = api.json(_RULES, {}, {"add": [{"value": value, "tag": TAG} for value in missing]})
        added = reply.get("data") or ()
        if len(added) < len(missing):  # refusals come with HTTP 200
            raise UserError(f"X did not accept the search terms: {reply.get('errors')}")
        ids |= {rule["value"]: rule["id"] for rule in added}
    return Rules(frozenset(ids.values()), others)
