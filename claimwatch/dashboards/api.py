"""The JSON routes. They give the same numbers as the commands, from the same functions."""

from dataclasses import dataclass
from datetime import date
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query
from pydantic import BeforeValidator

from claimwatch import demo
from claimwatch.analytics.daily import Day, daily
from claimwatch.analytics.datasets import Dataset, datasets
from claimwatch.analytics.words import Among, Comparison, Method, word_spikes
from claimwatch.classifiers.taxonomy import CLAIMS, FAMILIES
from claimwatch.dashboards.total import Total, total
from claimwatch.errors import UserError
from claimwatch.store.connection import Store

# Left to itself, pydantic would read a bare number as seconds since 1970.
IsoDay = Annotated[date, BeforeValidator(date.fromisoformat)]
_FROM = Query(alias="from", description="The first day.")
_TO = Query(alias="to", description="The last day, included.")


@dataclass(frozen=True)
class Problem:
    detail: str


@dataclass(frozen=True)
class Catalogue:
    default: str  # it may have no posts yet
    invented: list[str]
    datasets: list[Dataset]


@dataclass(frozen=True)
class Daily:
    total: Total
    days: list[Day]


@dataclass(frozen=True)
class Taxonomy:
    families: dict[str, str]
    claims: dict[str, str]


def routes(store: Store, default_dataset: str) -> APIRouter:
    router = APIRouter(
        responses={
            404: {"model": Problem, "description": "The dataset has no posts."},
            422: {"model": Problem, "description": "A parameter is wrong."},
            503: {"model": Problem, "description": "The store failed. Try again."},
        }
    )

    def held(dataset: Annotated[str, Query(max_length=64)] = default_dataset) -> str:
        if dataset not in {found.name for found in datasets(store)}:
            raise HTTPException(HTTPStatus.NOT_FOUND, f"The dataset '{dataset}' has no posts.")
        return dataset

    @router.get("/datasets")
    def list_datasets() -> Catalogue:
        """The datasets that have posts, the one that the page opens on, and the invented ones."""
        return Catalogue(default_dataset, [demo.DATASET], datasets(store))

    @router.get("/taxonomy")
    def name_claims() -> Taxonomy:
        """Plain names by code. A claim's family is the digit before its underscore."""
        return Taxonomy(FAMILIES, CLAIMS)

    @router.get("/daily")
    def count_days(
        dataset: Annotated[str, Depends(held)],
        first: Annotated[IsoDay | None, _FROM] = None,
        last: Annotated[IsoDay | None, _TO] = None,
    ) -> Daily:
        """Each day between the dataset's first and last, gaps included, and their total.

        Shares are the model's estimates. The 95% interval is sampling error only.
        """
        if first and last and first > last:
            raise UserError(f"from ({first}) is after to ({last}).")
        days = daily(store, dataset, first, last)
        return Daily(total(days), days)

    @router.get("/words")
    def rank_words(
        dataset: Annotated[str, Depends(held)],
        first: Annotated[IsoDay, _FROM],
        last: Annotated[IsoDay, _TO],
        among: Among = "all",
        method: Method = "recent",
        top: Annotated[int, Query(ge=1, le=1000)] = 20,
    ) -> Comparison:
        """The terms that rose in the range, best first. `log_fold_change` is in base 2."""
        return word_spikes(store, dataset, first, last, among=among, method=method, top=top)

    return router
