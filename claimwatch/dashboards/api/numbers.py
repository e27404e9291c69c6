"""The figures of a selection. Shares are the model's estimates."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query

from claimwatch.analytics import totals
from claimwatch.analytics.accounts.activity import Account, most_active
from claimwatch.analytics.band import Expected, band
from claimwatch.analytics.daily import Day, by_day
from claimwatch.analytics.words import Comparison, Method, rising
from claimwatch.dashboards.api.requests import Selected, TheStore
from claimwatch.errors import UserError

router = APIRouter(tags=["Numbers"])

MOST_DAYS_BY_HOUR = 92
Top = Annotated[int, Query(ge=1, le=1000, description="How many at most.")]


@dataclass(frozen=True)
class Daily:
    days: list[Day]


@dataclass(frozen=True)
class Hourly:
    hours: list[totals.Point]


@router.get("/total")
def count_posts(store: TheStore, selection: Selected) -> totals.Total:
    """Posts, shares, claims, stance and hate. With more than one of `models`, compare with care."""
    return totals.total(store, selection)


@router.get("/daily")
def count_days(store: TheStore, selection: Selected) -> Daily:
    """The same for each day between the dataset's first and last. A gap's figures are null."""
    return Daily(by_day(store, selection))


@router.get("/hourly")
def count_hours(store: TheStore, selection: Selected) -> Hourly:
    """The same for each hour, of up to 92 days."""
    days = totals.coverage_of(store, selection, "day")
    if len(days) > MOST_DAYS_BY_HOUR:
        raise UserError(f"Ask for at most {MOST_DAYS_BY_HOUR} days by the hour, with from and to.")
    return Hourly(totals.series(store, selection, "hour"))


@router.get("/expected")
def expect_shares(
    store: TheStore, selection: Selected, step: totals.Step = "day"
) -> list[Expected]:
    """Where 19 in 20 ordinary contrarian shares would lie, given the days before each."""
    return band(store, selection, step)


@router.get("/platforms")
def count_platforms(store: TheStore, selection: Selected) -> dict[str, totals.Figures]:
    """The figures of each platform, the largest first."""
    return totals.platforms(store, selection)


@router.get("/words")
def rank_words(
    store: TheStore, selection: Selected, method: Method = "recent", top: Top = 20
) -> Comparison:
    """The terms that rose, against the same filters on other days. Logarithms are in base 2."""
    return rising(store, selection, method, top)


@router.get("/accounts")
def rank_accounts(store: TheStore, selection: Selected, top: Top = 20) -> list[Account]:
    """The most active first. All their figures are of the selected posts."""
    return most_active(store, selection, top)
