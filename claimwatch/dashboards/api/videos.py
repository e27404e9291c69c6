"""Stored videos. No statistic on posts counts them."""

from dataclasses import dataclass

from fastapi import APIRouter

from claimwatch.dashboards.api.requests import AnyDataset, TheStore, missing
from claimwatch.store import segments

router = APIRouter(tags=["Videos"])


@dataclass(frozen=True)
class Timeline:
    video: segments.StoredVideo
    segments: list[segments.Segment]


@router.get("/videos")
def list_videos(store: TheStore, dataset: AnyDataset) -> list[segments.StoredVideo]:
    """The last stored first. In a video, `oppose` means negative framing, and not denial."""
    return segments.videos(store, dataset)


@router.get("/videos/{video}")
def show_video(store: TheStore, dataset: AnyDataset, video: str) -> Timeline:
    """Its segments in time order. `oppose` means negative framing, and not denial."""
    for found in segments.videos(store, dataset):
        if found.id == video:
            return Timeline(found, segments.read(store, dataset, video))
    raise missing("This dataset has no such video.")
