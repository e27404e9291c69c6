"""The store's numbers as pandas frames, for notebooks. docs/python.md is the manual.

Each call opens the store that the CLAIMWATCH_* variables name, and closes it again, so a notebook
can run beside any command. `filters` are the fields of `Selection`. Unknown values are missing.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from datetime import date, datetime
from types import UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints

import pandas as pd
import pyarrow as pa
from pydantic import TypeAdapter, ValidationError

from claimwatch.analytics import datasets as held
from claimwatch.analytics import posts as stored_posts
from claimwatch.analytics import totals
from claimwatch.analytics.accounts.activity import Account, most_active
from claimwatch.analytics.alerts import ledger
from claimwatch.analytics.audit.result import result_for
from claimwatch.analytics.reviews.examples import Reviewed, reviewed
from claimwatch.analytics.reviews.review import Review
from claimwatch.analytics.selection import Selection
from claimwatch.analytics.words import Spike, rising
from claimwatch.classifiers.taxonomy import CLAIMS, HATE_TARGETS, STANCES
from claimwatch.dashboards.export import SCHEMA
from claimwatch.errors import UserError
from claimwatch.settings import Settings
from claimwatch.store.connection import Store

Day = date | str | None

_TYPES = {
    bool: "boolean",
    int: "Int64",
    float: "float64",
    str: "string",
    date: "datetime64[ms, UTC]",
    datetime: "datetime64[ms, UTC]",
}
_CLASSES = {
    "claims": ("claim", CLAIMS),
    "stances": ("stance", STANCES),
    "hate_targets": ("hate", HATE_TARGETS),
}


def datasets() -> pd.DataFrame:
    with Store(Settings()) as store:
        return _frame(map(vars, held.datasets(store)), held.Dataset)


def posts(first: Day = None, last: Day = None, **filters: Any) -> pd.DataFrame:
    """Every post with its labels, oldest first. Ids are strings."""
    with _opened(first, last, filters) as (store, selection):
        pages = stored_posts.pages(store, selection)
        table = pa.Table.from_batches(
            (pa.RecordBatch.from_pylist(p, SCHEMA) for p in pages), SCHEMA
        )
    nullable = {pa.bool_(): pd.BooleanDtype(), pa.int64(): pd.Int64Dtype()}
    return table.to_pandas(types_mapper=(nullable | {pa.string(): pd.StringDtype()}).get)


def series(
    first: Day = None, last: Day = None, step: Literal["day", "hour"] = "day", **filters: Any
) -> pd.DataFrame:
    """Counts and the model's shares, indexed by day or hour. A gap's are missing, and not 0."""
    if step not in ("day", "hour"):
        raise UserError("step must be day or hour.")
    with _opened(first, last, filters) as (store, selection):
        points = totals.series(store, selection, step)
    counts = {
        f"{prefix}_{name}": pd.array([(vars(p)[field] or {}).get(name) for p in points], "Int64")
        for field, (prefix, names) in _CLASSES.items()
        for name in names
    }
    frame = _frame(map(vars, points), totals.Point).drop(columns=list(_CLASSES))
    return frame.assign(**counts).set_index("start")


def share(first: Day = None, last: Day = None, **filters: Any) -> pd.DataFrame:
    """One row: the model's share, and the corrected one if an audit covers these posts."""
    with _opened(first, last, filters) as (store, selection):
        total, audited = totals.total(store, selection), result_for(store, selection)
    counts = {"posts": int, "scored": int, "contrarian": int, "contrarian_share": float}
    corrected = dict.fromkeys(("corrected_share", "corrected_low", "corrected_high"), float)
    row = {name: audited.row()[name] for name in corrected} if audited else {}
    row |= {"audit": audited and audited.audit.id, "reviews": audited and audited.counted}
    return _typed([vars(total) | row], counts | corrected | {"audit": str, "reviews": int})


def words(first: Day, last: Day, top: int = 20, **filters: Any) -> pd.DataFrame:
    """The terms that rose against the days before, best first."""
    with _opened(first, last, filters) as (store, selection):
        return _frame(map(vars, rising(store, selection, top=_top(top)).spikes), Spike)


def accounts(first: Day = None, last: Day = None, top: int = 20, **filters: Any) -> pd.DataFrame:
    """The most active first."""
    with _opened(first, last, filters) as (store, selection):
        return _frame(map(vars, most_active(store, selection, _top(top))), Account)


def episodes(first: Day = None, last: Day = None, dataset: str | None = None) -> pd.DataFrame:
    """Alert episodes. `first` and `last` are their days, both included."""
    with _opened(first, last, {"dataset": dataset}) as (store, selection):
        entries, _ = ledger.evaluate_now(store, selection.dataset)
    rows = [
        vars(episode) | {"first": episode.days[0], "last": episode.days[1]}
        for episode in (entry.episode for entry in entries)
        if episode.touches(selection.values["first"], selection.values["last"])
    ]
    times = {"id": str, "first": date, "last": date, "peak": datetime}
    return _typed(rows, times | {"is_open": bool, "signals": list, "summary": str})


def reviews(first: Day = None, last: Day = None, **filters: Any) -> pd.DataFrame:
    """What reviewers said, in the queue and in audits."""
    with _opened(first, last, filters) as (store, selection):
        rows = [each.row() for each in reviewed(store, selection)]
    return _frame(rows, Reviewed, Review).drop(columns="review")


def classify(texts: Iterable[str | None], model: str | None = None) -> pd.DataFrame:
    """Labels for each text, with nothing stored. A Series keeps its index."""
    from claimwatch.classifiers.classifier import Classifier, Labels

    given = pd.Series([texts] if isinstance(texts, str) else texts, dtype="object")
    classifier = Classifier(model or os.environ.get("CLAIMWATCH_MODEL") or "default")
    labels = classifier.classify([str(text) for text in given.fillna("")])
    return _frame(map(vars, labels), Labels).set_index(given.index)


@contextmanager
def _opened(first: Day, last: Day, filters: dict[str, Any]) -> Iterator[tuple[Store, Selection]]:
    known = [field.name for field in fields(Selection)]
    if unknown := sorted(filters.keys() - known):
        raise UserError(f"There is no filter {unknown[0]}. They are: {', '.join(known)}.")
    given = filters | {"first": first, "last": last}
    given["dataset"] = given.get("dataset") or os.environ.get("CLAIMWATCH_DATASET") or "default"
    if isinstance(given.get("words"), str):
        given["words"] = [given["words"]]
    try:
        selection = TypeAdapter(Selection).validate_python(given)
    except ValidationError as error:
        raise UserError("{loc[0]}: {msg}".format(**error.errors()[0])) from None
    with Store(Settings()) as store:
        if selection.dataset not in (names := [each.name for each in held.datasets(store)]):
            others = f" There are: {', '.join(names)}." if names else ""
            raise UserError(f"The dataset '{selection.dataset}' has no posts.{others}")
        yield store, selection


def _top(top: int) -> int:
    if top < 1:  # the engine takes a negative limit from the other end
        raise UserError("top must be at least 1.")
    return top


def _frame(rows: Iterable[Mapping[str, Any]], *records: type) -> pd.DataFrame:
    """Typed by the records' annotations, so that even an empty frame has its columns."""
    hints = {name: hint for each in records for name, hint in get_type_hints(each).items()}
    bare = {n: get_args(h)[0] if get_origin(h) is UnionType else h for n, h in hints.items()}
    return _typed(rows, bare)


def _typed(rows: Iterable[Mapping[str, Any]], kinds: Mapping[str, Any]) -> pd.DataFrame:
    frame = pd.DataFrame(list(rows), columns=list(kinds), dtype="object")
    return frame.astype({name: _TYPES[kind] for name, kind in kinds.items() if kind in _TYPES})
