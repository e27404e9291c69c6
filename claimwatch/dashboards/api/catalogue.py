"""What the store holds, how its collection is going, and what the labels mean."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal, get_args

from fastapi import APIRouter, Request

from claimwatch import demo
from claimwatch.analytics.alerts.stored_counts import recorded_origins
from claimwatch.analytics.datasets import Dataset, datasets
from claimwatch.analytics.explain.trigger import Kind
from claimwatch.classifiers.taxonomy import FAMILIES
from claimwatch.dashboards.api.requests import AnyDataset, TheStore
from claimwatch.dashboards.rebuttals import Claim, described_claims
from claimwatch.store import segments

router = APIRouter(tags=["Catalogue"])

_LATE = timedelta(minutes=5)
# A role writes every ten seconds while it runs.
_ROLES = """
SELECT role, min(healthy) AS well, sum(lag) AS waiting FROM (
    SELECT role, healthy, lag FROM heartbeats WHERE at > now() - INTERVAL 30 SECOND
    ORDER BY at DESC LIMIT 1 BY role, instance
)
GROUP BY role ORDER BY role
"""


@dataclass(frozen=True)
class Catalogue:
    default: str  # it may have no posts yet
    invented: list[str]
    datasets: list[Dataset]
    with_videos: list[str]


@dataclass(frozen=True)
class Taxonomy:
    families: dict[str, str]
    claims: dict[str, Claim]
    triggers: list[str]
    oppose_in_videos: str


@dataclass(frozen=True)
class Collection:
    state: Literal["archive", "healthy", "late", "stopped"]
    collected_until: datetime | None
    troubled: list[str]
    waiting: int | None


@router.get("/datasets")
def list_datasets(store: TheStore, request: Request) -> Catalogue:
    """The datasets that have posts or videos, the one that the page opens on, the invented ones."""
    with_videos = sorted({video.dataset for video in segments.videos(store)})
    return Catalogue(request.app.state.dataset, [demo.DATASET], datasets(store), with_videos)


@router.get("/taxonomy")
def describe_labels() -> Taxonomy:
    """Each claim's name, description and rebuttal. Its family is the first digit of its code."""
    return Taxonomy(FAMILIES, described_claims(), list(get_args(Kind)), segments.OPPOSE_MEANS)


@router.get("/collection")
def check_collection(store: TheStore, dataset: AnyDataset) -> Collection:
    """When a feed last reported. In a cluster, also the `troubled` roles and Kafka's backlog."""
    roles = store.rows(_ROLES)
    troubled = [row["role"] for row in roles if not row["well"]]
    waiting = next((row["waiting"] for row in roles if row["role"] == "worker"), None)
    origin, now = recorded_origins(store).get(dataset), datetime.now(UTC)
    if not origin or not (until := origin.collected_until):
        return Collection("archive", None, troubled, waiting)
    if origin.has_stopped(now):
        return Collection("stopped", until, troubled, waiting)
    return Collection("late" if now - until > _LATE else "healthy", until, troubled, waiting)
