"""The words and phrases that rose in a range of days. The `word_spikes` view is the definition."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Literal

from claimwatch.analytics.posts import count
from claimwatch.analytics.selection import Selection
from claimwatch.store import rollups, schema
from claimwatch.store.connection import Store
from claimwatch.times import storable_range

Among = Literal["all", "contrarian"]
Method = Literal["recent", "paper"]

_RANGE = "dataset = %(dataset)s, first = %(first)s, last = %(last)s, method = %(method)s"
_BASELINE = f"SELECT day FROM baseline_days({_RANGE}) ORDER BY day"
_SPIKES = f"""
SELECT * EXCEPT score FROM word_spikes({_RANGE}, among = %(among)s)
ORDER BY score DESC, posts DESC, term LIMIT %(top)s
"""
_POSTS = """
SELECT sum(posts) AS posts FROM term_counts FINAL
WHERE dataset = %(dataset)s AND among = %(among)s AND term = ''
    AND day BETWEEN %(first)s AND %(last)s
"""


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
    """The `top` terms whose rise is significant at 0.05, best first."""
    first, last = storable_range(first, last)
    rollups.refresh(store)
    values = {"dataset": dataset, "first": first, "last": last, "method": method, "among": among}
    return Comparison(
        posts=store.rows(_POSTS, **values)[0]["posts"],
        baseline=[row["day"] for row in store.rows(_BASELINE, **values)],
        spikes=[Spike(**row) for row in store.rows(_SPIKES, **values, top=top)],
    )


def rising(
    store: Store, selection: Selection, method: Method = "recent", top: int = 20
) -> Comparison:
    """The same for any selection, against posts that meet the same filters on the other days."""
    values = selection.values
    first, last = values["first"], values["last"]
    if not selection.filters or (selection.filters == ["contrarian"] and selection.contrarian):
        among: Among = "contrarian" if selection.contrarian else "all"
        return word_spikes(
            store, selection.dataset, first, last, among=among, method=method, top=top
        )
    rollups.refresh(store)
    values |= {"method": method}
    baseline = [row["day"] for row in store.rows(_BASELINE, **values)]
    earlier = selection.between(None, None).where.replace(
        "day BETWEEN %(first)s AND %(last)s", "has(%(baseline)s, toString(day))"
    )
    sql = (schema.VIEWS / "4_word_spikes.sql").read_text().split("word_spikes AS")[1]
    sql = re.sub(r"\{(\w+):\w+\}", r"%(\1)s", sql).rstrip(";\n")
    counts = f"""SELECT day, term, count() AS n,
        uniqCombinedState(12)(toUInt32({rollups.ACCOUNT})) AS account_set
        FROM current_posts ARRAY JOIN arrayPushFront(terms, '') AS term
        WHERE ({selection.where}) OR ({earlier}) GROUP BY day, term"""
    sql = sql[: sql.index("SELECT day, term")] + counts + sql[sql.index("\n    ),") :]
    sql = f"SELECT * EXCEPT score FROM ({sql}) ORDER BY score DESC, posts DESC, term LIMIT %(top)s"
    rows = store.rows(sql, **values, baseline=list(map(str, baseline)), top=top)
    return Comparison(count(store, selection), baseline, [Spike(**row) for row in rows])
