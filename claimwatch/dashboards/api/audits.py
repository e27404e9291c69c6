"""Random samples, their blind reviews, and the shares that these correct."""

from dataclasses import dataclass, fields
from datetime import date, datetime
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field

from claimwatch.analytics.audit import result, sample
from claimwatch.analytics.prevalence import Estimate, Stratum
from claimwatch.dashboards.api.requests import Dataset, IsoDay, Selected, TheStore, missing
from claimwatch.dashboards.api.reviews import Verdict
from claimwatch.dashboards.api.session import Admitted

router = APIRouter(tags=["Audits"])

_ANSWERED = """
SELECT audit, count() AS answers FROM reviews FINAL
WHERE dataset = %(dataset)s AND audit != '' AND NOT withdrawn GROUP BY audit
"""


@dataclass(frozen=True)
class Audit:
    id: str
    first: date
    last: date
    drawn_at: datetime
    models: list[str]
    size: int
    answered: int


@dataclass(frozen=True)
class Outcome(Audit):
    posts: int  # that the audit speaks for
    arrived: int  # since the draw
    drawn: int
    counted: int
    is_finished: bool
    is_outdated: bool
    flagged: Stratum
    others: Stratum
    model_share: float | None
    corrected: Estimate | None
    reviews_alone: Estimate | None


class Draw(BaseModel):
    first: IsoDay | None = Field(None, alias="from")
    last: IsoDay | None = Field(None, alias="to")
    size: int | None = Field(None, ge=sample.SMALLEST_SIZE, le=sample.LARGEST_SIZE)
    again: bool = Field(False, description="Draw anew, though the period has an audit.")


def _named(store: TheStore, dataset: Dataset, audit: str) -> sample.Audit:
    for found in sample.audits(store, dataset):
        if found.id == audit:
            return found
    raise missing("This dataset has no such audit.")


Named = Annotated[sample.Audit, Depends(_named)]


def _outcome(found: result.Result) -> Outcome:
    own = {field.name for field in fields(Audit)} - {"answered"}
    names = (field.name for field in fields(Outcome))
    return Outcome(**{name: getattr(found.audit if name in own else found, name) for name in names})


@router.get("/corrected")
def correct_share(store: TheStore, selection: Selected) -> Outcome | None:
    """The audited share of a selection, with its 95% interval, or null if no audit covers it."""
    found = result.result_for(store, selection)
    return _outcome(found) if found else None


@router.get("/audits")
def list_audits(store: TheStore, dataset: Dataset) -> list[Audit]:
    """The newest first. `size` and `answered` may count posts that have since been deleted."""
    answers = {row["audit"]: row["answers"] for row in store.rows(_ANSWERED, dataset=dataset)}
    return [
        Audit(a.id, a.first, a.last, a.drawn_at, a.models, a.size, answers.get(a.id, 0))
        for a in sample.audits(store, dataset)
    ]


@router.post("/audits")
def draw_audit(store: TheStore, dataset: Dataset, given: Draw) -> Outcome:
    """Draw a random sample. A period that has one keeps it, grown to `size`."""
    drawn = sample.draw(store, dataset, given.first, given.last, given.size, again=given.again)
    return show_audit(store, drawn)


@router.get("/audits/{audit}")
def show_audit(store: TheStore, found: Named) -> Outcome:
    """Its progress and its result. Only the answers before the first unanswered post count."""
    return _outcome(result.result(store, found))


@router.get("/audits/{audit}/posts")
def list_drawn(store: TheStore, found: Named) -> list[sample.Item]:
    """The sample in the order to answer it, with neither the model's labels nor the accounts."""
    return sample.items(store, found)


@router.put("/audits/{audit}/posts/{post}", status_code=HTTPStatus.NO_CONTENT)
def answer_drawn(store: TheStore, user: Admitted, found: Named, post: str, given: Verdict) -> None:
    """Save a blind answer. Only `contrarian` bears on the share."""
    if sample.answer(store, found, {post: given.checked()}, user.name or ""):
        raise missing("The audit has no such post. It may have been deleted.")
