"""The words and phrases that rose in a range of days. `spike_query` is the definition."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from claimwatch.analytics import spike_query
from claimwatch.analytics.accounts.outliers import OUTLIERS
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
_OF_ROLLUP = {name: f"%({name})s" for name in ("dataset", "baseline", "among")} | _ARGUMENTS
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
    filters = set(selection.filters)
    with memo.checked(store, selection.dataset):
        if baseline is None:
            baseline = baseline_of(store, selection, method)
        posts, rows = count(store, selection), []
    if posts and baseline:
        if filters <= {"contrarian", "reposts"} and selection.contrarian is not False:
            rollups.refresh(store)
            sql = spike_query.from_rollup(**_OF_ROLLUP, reposts=selection.reposts)
        else:
            sql = _from_posts(selection)
        among = "contrarian" if selection.contrarian else "all"
        values = selection.values | {"method": method, "top": top}
        rows = store.rows(sql, **values, baseline=baseline, among=among)
    models = models_of(store, selection, baseline) if filters & _BY_LABEL else []
    return Comparison(posts, baseline, [Spike(**row) for row in rows], models)


def _from_posts(selection: Selection) -> str:
    sql = spike_query.from_posts(selection.where_also("%(baseline)s"), **_ARGUMENTS)
    if selection.outliers is None:
        return sql
    # Every step has the filter, and would otherwise find the outliers again.
    return sql.replace(OUTLIERS, "outliers").replace("WITH", f"WITH {OUTLIERS} AS outliers,", 1)


def baseline_of(store: Store, selection: Selection, method: Method = "recent") -> list[date]:
    scope = {name: selection.values[name] for name in ("dataset", "first", "last")}
    return [row["day"] for row in memo.rows(store, _BASELINE, **scope, method=method)]
