"""Spikes and gaps, their explanations, and an analyst's word on what set one off."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field

from claimwatch.analytics.alerts import ledger
from claimwatch.analytics.alerts.counts import DAY
from claimwatch.analytics.explain.explanation import Explanation, explain
from claimwatch.analytics.explain.trigger import Kind
from claimwatch.analytics.selection import Selection
from claimwatch.dashboards.api.requests import Dataset, TheStore, missing
from claimwatch.dashboards.report import wording
from claimwatch.store import memo

router = APIRouter(tags=["Episodes"])

_HATEFUL = "SELECT DISTINCT text FROM current_posts WHERE {where} AND text IN %(texts)s"


@dataclass(frozen=True)
class Episode:
    id: str
    step: Literal["day", "hour"]
    start: datetime
    end: datetime  # of its last day or hour
    first: date
    last: date
    is_open: bool
    is_gap: bool
    signals: list[str]
    summary: str
    trigger: str | None  # an analyst's
    note: str | None


@dataclass(frozen=True)
class Explained:
    explanation: Explanation
    hateful_texts: list[str]


class Correction(BaseModel):
    trigger: Kind | None = Field(description="null takes a correction back.")
    note: str = Field("", max_length=500)


@router.get("/episodes")
def list_episodes(store: TheStore, dataset: Dataset) -> list[Episode]:
    """The newest first. They are found among all the dataset's posts, so no filter applies."""
    ledger.catch_up(store, dataset)
    return [_episode(entry) for entry in reversed(ledger.entries(store, dataset))]


@router.get("/episodes/{episode}")
def show_episode(store: TheStore, dataset: Dataset, episode: str) -> Episode:
    """One episode, by its id."""
    for found in list_episodes(store, dataset):
        if found.id == episode:
            return found
    raise missing("There is no such episode. It may have been withdrawn when the counts changed.")


Named = Annotated[Episode, Depends(show_episode)]


@router.get("/episodes/{episode}/explanation")
def explain_episode(store: TheStore, dataset: Dataset, found: Named) -> Explained:
    """Its likely trigger, words, claims and repeats, and which repeated texts are hateful."""
    span = found.start, found.end
    explanation = memo.remembered(store, dataset, span, lambda: explain(store, dataset, *span))
    hateful = Selection(dataset, found.first, found.last, hate=True)
    texts = [repeat.value for repeat in explanation.texts] or [""]
    rows = memo.rows(store, _HATEFUL.format(where=hateful.where), **hateful.values, texts=texts)
    return Explained(explanation, [row["text"] for row in rows])


@router.put("/episodes/{episode}/trigger")
def correct_trigger(store: TheStore, dataset: Dataset, found: Named, given: Correction) -> Episode:
    """Put an analyst's word in place of the suggested trigger."""
    note = given.note if given.trigger else ""
    ledger.correct(store, dataset, found.id, given.trigger or "", note)
    return show_episode(store, dataset, found.id)


def _episode(entry: ledger.Entry) -> Episode:
    found = entry.episode
    summary = wording.peaks(found.summary.removeprefix("Gap: "))
    return Episode(
        found.id,
        "day" if found.step == DAY else "hour",
        found.start,
        found.end,
        *found.days,
        found.is_open,
        found.is_gap,
        found.signals,
        summary[:1].upper() + summary[1:],
        entry.trigger or None,
        entry.note or None,
    )
