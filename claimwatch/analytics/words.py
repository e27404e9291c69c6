"""The words and phrases that rose in a range of days. `spike_query` is the definition."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from claimwatch.analytics import spike_query
from claimwatch.analytics.posts import count
from claimwatch.analytics.selection import Selection
from claimwatch.analytics.totals import models_of
from claimwatch.store import memo, rollups
from claimwatch.store.connection import Store

Among = Literal["all", "contrarian"]
Method = Literal["recent", "paper"]

_BASELINE = """
SELECT day FROM baseline_days(
    dataset = %(dataset)s, first = %(first)s, last = %(last)s, method = %(method)s
) ORDER BY day
"""
_ARGUMENTS = {name: f"%({name})s" for name in ("first", "last", "method", "top")}
_FROM_ROLLUP = spike_query.from_rollup(
    dataset="%(dataset)s", baseline="%(baseline)s", among="%(among)s", **_ARGUMENTS
)
_BY_LABEL = {"claim", "stance", "scored", "contrarian", "hate", "hate_target"}


@dataclass(frozen=True)
class Spike:
    term: str
    log_fold_change: float  # base 2
    p_value: float  # corrected for the number of terms in the range
    posts: int
    accounts: int
    share: float
    baseline_posts: int
    baseline_share: float


@dataclass(frozen=True)
class Comparison:
    posts: int  # in the range
    baseline: list[date]  # empty when there is nothing to compare with
    spikes: list[Spike]
    models: list[str] = field(default_factory=list)  # whose labels chose the posts, if any did


def word_spikes(
    store: Store,
    dataset: str,
    first: date,
    last: date,
    *,
    among: Among = "all",
    method: Method = "recent",
    top: int = 20,
) -> Comparison:
    """`rising`, among all posts or all contrarian ones."""
    contrarian = among == "contrarian" or None
    return rising(store, Selection(dataset, first, last, contrarian=contrarian), method, top)


def rising(
    store: Store,
    selection: Selection,
    method: Method = "recent",
    top: int = 20,
    baseline: list[date] | None = None,
) -> Comparison:
    """The `top` terms whose rise is significant at 0.05, best first.

    The baseline is the posts that meet the same filters on other days, by default the method's.
    """
    filters = selection.filters
    is_counted = not filters or (filters == ["contrarian"] and bool(selection.contrarian))
    values = selection.values | {"method": method, "top": top}
    if baseline is None:
        baseline = baseline_of(store, selection, method)
    posts, rows = count(store, selection), []
    if posts and baseline:
        rollups.refresh(store, terms=is_counted)
        where = selection.where_also("%(baseline)s")
        sql = _FROM_ROLLUP if is_counted else spike_query.from_posts(where, **_ARGUMENTS)
        among = "contrarian" if filters else "all"
        rows = store.rows(sql, **values, baseline=baseline, among=among)
    models = models_of(store, selection, baseline) if _BY_LABEL.intersection(filters) else []
    return Comparison(posts, baseline, [Spike(**row) for row in rows], models)


def baseline_of(store: Store, selection: Selection, method: Method = "recent") -> list[date]:
    scope = {name: selection.values[name] for name in ("dataset", "first", "last")}
    return [row["day"] for row in memo.rows(store, _BASELINE, **scope, method=method)]
