"""What the routes take from a request: the store, a dataset and the filters."""

from dataclasses import dataclass
from datetime import date, datetime
from http import HTTPStatus
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Query, Request
from pydantic import BeforeValidator, WithJsonSchema

from claimwatch.analytics.selection import LONGEST_VALUE, MOST_HOURS, MOST_WORDS, Selection
from claimwatch.classifiers.taxonomy import CLAIMS, FAMILIES, HATE_TARGETS, NO_CLAIM, STANCES
from claimwatch.store.connection import Store

_ANY_POST = "SELECT 1 FROM posts WHERE dataset = %(dataset)s LIMIT 1"


@dataclass(frozen=True)
class Problem:
    detail: str


def _written_out(kind: type[date]) -> BeforeValidator:
    """Left to itself, pydantic would read a bare number as seconds since 1970."""
    return BeforeValidator(lambda text: kind.fromisoformat(str(text)))


def _one_of(*choices: str) -> WithJsonSchema:
    """Only describes them: `Selection` and `Review` do the checking."""
    return WithJsonSchema({"type": "string", "enum": list(choices)})


IsoDay = Annotated[date, _written_out(date)]
ClaimCode = Annotated[str, _one_of(NO_CLAIM, *CLAIMS)]
Stance = Annotated[str, _one_of(*STANCES)]
HateTarget = Annotated[str, _one_of(*HATE_TARGETS)]
_Claims = Annotated[str, _one_of(*FAMILIES, NO_CLAIM, *CLAIMS)]
_Moment = Annotated[datetime, _written_out(datetime)]


async def _store(request: Request) -> Store:
    store: Store = request.app.state.store
    return store


async def _name(
    request: Request,
    dataset: Annotated[
        str | None, Query(max_length=64, description="Default: the one that the page opens on.")
    ] = None,
) -> str:
    return str(dataset or request.app.state.dataset)


TheStore = Annotated[Store, Depends(_store)]
AnyDataset = Annotated[str, Depends(_name)]


def _held(store: TheStore, dataset: AnyDataset) -> str:
    if not store.rows(_ANY_POST, dataset=dataset):
        raise missing(f"The dataset '{dataset}' has no posts.")
    return dataset


Dataset = Annotated[str, Depends(_held)]


def missing(detail: str) -> HTTPException:
    return HTTPException(HTTPStatus.NOT_FOUND, detail)


def _text(description: str) -> Any:
    return Query(max_length=LONGEST_VALUE, description=description)


def _flag(which: str) -> Any:
    return Query(description=f"Only {which}, or if false only the others.")


async def _selection(
    dataset: Dataset,
    first: Annotated[IsoDay | None, Query(alias="from", description="The first day.")] = None,
    last: Annotated[IsoDay | None, Query(alias="to", description="The last day.")] = None,
    hour: Annotated[_Moment | None, Query(description="Any moment in one hour.")] = None,
    hours: Annotated[int, Query(ge=1, le=MOST_HOURS, description="How many, from `hour` on.")] = 1,
    search: Annotated[str | None, _text("Anywhere in the text, in any case.")] = None,
    platform: Annotated[str | None, _text("As `/api/platforms` names it.")] = None,
    claim: Annotated[_Claims | None, Query(description="A claim, or a family.")] = None,
    words: Annotated[
        list[str] | None,
        Query(alias="word", max_length=MOST_WORDS, description="A term of `/api/words`."),
    ] = None,
    account: Annotated[str | None, _text("An `id` of `/api/accounts`, or a handle.")] = None,
    mention: Annotated[str | None, _text("A handle that the text names with an @.")] = None,
    stance: Stance | None = None,
    hate_target: HateTarget | None = None,
    model: Annotated[str | None, _text("The version of the model that labelled it.")] = None,
    scored: Annotated[bool | None, _flag("scored posts")] = None,
    contrarian: Annotated[bool | None, _flag("contrarian posts")] = None,
    hate: Annotated[bool | None, _flag("hateful posts")] = None,
    reposts: Annotated[bool | None, _flag("reposts")] = None,
    outliers: Annotated[bool | None, _flag("the posts of outlier accounts")] = None,
) -> Selection:
    given: dict[str, Any] = locals() | {"words": tuple(words or ())}
    return Selection(**given)


Selected = Annotated[Selection, Depends(_selection)]
