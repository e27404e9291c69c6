"""Posts, shares, claims, hate and stance of a selection: in all, by day, by hour and by platform.

Counts are summed and then divided. Shares are never averaged.
"""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Literal

from claimwatch.analytics.prevalence import Z_95
from claimwatch.analytics.selection import Selection
from claimwatch.classifiers.taxonomy import CLAIMS, HATE_TARGETS, NO_CLAIM, STANCES
from claimwatch.store import memo, rollups
from claimwatch.store.connection import Store

Step = Literal["day", "hour"]
Coverage = Literal["whole", "partial", "gap"]

_STARTS = {"day": "toDateTime(day, 'UTC')", "hour": "hour"}
# A view of the page wants the total, the days and the platforms, so they take one pass.
_GROUPINGS = {
    "day": {
        "places": "['start', 'platform', 'all'][grouping(start, platform)] AS by, start, platform",
        "groups": "GROUPING SETS ((start), (platform), ())",
    },
    "hour": {"places": "'start' AS by, start", "groups": "start"},
}
_SUMS = f"""
SELECT
    {{places}},
    sum(n) AS posts,
    sumIf(n, not_scored = '') AS scored,
    sumIf(n, hate != '') AS hate_scored,
    sumMapIf([claim], [n], claim NOT IN ('', '{NO_CLAIM}')) AS claims,
    sumMapIf([stance], [n], stance != '') AS stances,
    sumMapIf([hate], [n], hate NOT IN ('', 'none')) AS hate_targets,
    sumMapIf([not_scored], [n], not_scored != '') AS not_scored_because,
    sumMap([toString(model)], [n]) AS posts_by_model
FROM ({{counts}}) GROUP BY {{groups}}
"""
_MODELS = """
SELECT DISTINCT model FROM label_counts FINAL
WHERE dataset = %(dataset)s AND posts > 0
    AND (day BETWEEN %(first)s AND %(last)s OR has(%(others)s::Array(Date), day))
ORDER BY model
"""
_COVERAGE = """
SELECT {start} AS start, coverage FROM {step}s WHERE dataset = %(dataset)s ORDER BY start
"""


@dataclass(frozen=True, kw_only=True)
class Figures:
    """In a gap all of them are None: nobody knows what was posted."""

    posts: int | None = None
    scored: int | None = None
    contrarian: int | None = None
    contrarian_share: float | None = None  # of scored posts
    contrarian_share_of_all: float | None = None  # of all posts, as in the paper
    # A 95% interval for contrarian_share. It leaves out the model's own errors.
    sampling_error_low: float | None = None
    sampling_error_high: float | None = None
    hate_scored: int | None = None
    hate: int | None = None
    hate_share: float | None = None  # of hate_scored
    claims: dict[str, int] | None = None
    stances: dict[str, int] | None = None
    hate_targets: dict[str, int] | None = None
    not_scored_because: dict[str, int] | None = None
    models: list[str] | None = None  # with more than one, show `mixed_models` beside the figures
    posts_by_model: dict[str, int] | None = None


@dataclass(frozen=True)
class Point(Figures):
    start: datetime  # of its day or hour
    coverage: Coverage  # of the dataset, whatever the filters


@dataclass(frozen=True)
class Total(Figures):
    days: dict[str, int]  # how many are whole, partial and gaps


def total(store: Store, selection: Selection) -> Total:
    with memo.checked(store, selection.dataset):
        sums = _sums(store, selection, "all")
        kinds = Counter(coverage_of(store, selection, "day").values())
    days = {kind: kinds[kind] for kind in ("whole", "partial", "gap")}
    return Total(days, **_figures(sums.get("all"))) if kinds.total() > kinds["gap"] else Total(days)


def series(store: Store, selection: Selection, step: Step = "day") -> list[Point]:
    """Each day or hour of the range between the dataset's first and last day, gaps included."""
    with memo.checked(store, selection.dataset):
        sums, coverage = _sums(store, selection, "start", step), coverage_of(store, selection, step)
    return [
        Point(start, kind) if kind == "gap" else Point(start, kind, **_figures(sums.get(start)))
        for start, kind in coverage.items()
    ]


def posts_by_day(store: Store, selection: Selection) -> dict[date, int]:
    """In order, and only the days that have some."""
    sums = _sums(store, selection, "start")
    return {start.date(): sums[start]["posts"] for start in sorted(sums)}


def platforms(store: Store, selection: Selection) -> dict[str, Figures]:
    """Those with posts, the largest first."""
    sums = _sums(store, selection, "platform")
    ranked = sorted(sums, key=lambda name: (-sums[name]["posts"], name))
    return {name: Figures(**_figures(sums[name])) for name in ranked}


def coverage_of(store: Store, selection: Selection, step: Step) -> dict[datetime, Coverage]:
    """A day is judged by its neighbours and by what is usual, so all days are judged at once."""
    values = selection.values
    sql = _COVERAGE.format(start=_STARTS[step], step=step)
    return {
        row["start"]: row["coverage"]
        for row in memo.rows(store, sql, dataset=selection.dataset)
        if values["first"] <= row["start"].date() <= values["last"]
    }


def models_of(store: Store, selection: Selection, others: Sequence[date] = ()) -> list[str]:
    """The models that labelled any post on the selection's days, or on these others."""
    if selection.model:
        return [selection.model]
    return [row["model"] for row in store.rows(_MODELS, **selection.values, others=list(others))]


def mixed_models(models: Collection[str] | None) -> str | None:
    """The warning that must stand beside figures from more than one model."""
    if not models or len(models) < 2:
        return None
    return (
        f"These posts were labelled by different models ({', '.join(sorted(models))}), so a change "
        "in a share may be the models' doing. `claimwatch rescore` labels them all with one."
    )


def wilson_interval(hits: int, total: int) -> tuple[float, float]:
    centre = (hits + Z_95**2 / 2) / (total + Z_95**2)
    reach = Z_95 * math.sqrt(hits * (total - hits) / total + Z_95**2 / 4) / (total + Z_95**2)
    return (centre - reach if hits else 0.0), (centre + reach if hits < total else 1.0)


def _label_counts(selection: Selection, step: Step) -> str:
    """A query for the selection's labels by day or hour, each row standing for `n` posts."""
    labels = f"{_STARTS[step]} AS start, platform, model, not_scored, claim, stance, hate"
    if where := selection.where_counted:
        counts = f"SELECT *, posts AS n FROM label_counts FINAL WHERE posts > 0 AND {where}"
        if step == "hour":  # as they are already
            return f"SELECT {labels}, n FROM ({counts})"
    else:
        posts = f"SELECT * FROM current_posts WHERE {selection.where}"
        counts = f"SELECT {rollups.LABELS}, toUInt64(1) AS n FROM ({posts}) AS p"
    return f"SELECT {labels}, sum(n) AS n FROM ({counts}) GROUP BY ALL"


def _sums(
    store: Store, selection: Selection, by: str, step: Step = "day"
) -> dict[Any, dict[str, Any]]:
    sql = _SUMS.format(counts=_label_counts(selection, step), **_GROUPINGS[step])
    rows = memo.rows(store, sql, **selection.values)
    return {row.get(by, by): row for row in rows if row["by"] == by}


def _figures(sums: dict[str, Any] | None) -> dict[str, Any]:
    sums = sums or {}

    def by_class(name: str, classes: Collection[str] = ()) -> dict[str, int]:
        return dict.fromkeys(classes, 0) | dict(zip(*sums.get(name, ((), ())), strict=True))

    posts, scored, hate_scored = (sums.get(name, 0) for name in ("posts", "scored", "hate_scored"))
    claims, hate_targets = by_class("claims", CLAIMS), by_class("hate_targets", HATE_TARGETS)
    contrarian, hate = sum(claims.values()), sum(hate_targets.values())
    low, high = wilson_interval(contrarian, scored) if scored else (None, None)
    return {
        "posts": posts,
        "scored": scored,
        "contrarian": contrarian,
        "contrarian_share": contrarian / scored if scored else None,
        "contrarian_share_of_all": contrarian / posts if scored else None,
        "sampling_error_low": low,
        "sampling_error_high": high,
        "hate_scored": hate_scored,
        "hate": hate,
        "hate_share": hate / hate_scored if hate_scored else None,
        "claims": claims,
        "stances": by_class("stances", STANCES),
        "hate_targets": hate_targets,
        "not_scored_because": by_class("not_scored_because"),
        "models": list(by_class("posts_by_model")),
        "posts_by_model": by_class("posts_by_model"),
    }
