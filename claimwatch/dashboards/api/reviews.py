"""The posts behind a number, the review queue, and reviews."""

from http import HTTPStatus
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, create_model

from claimwatch.analytics import posts
from claimwatch.analytics.reviews import queue, review
from claimwatch.dashboards.api.requests import (
    ClaimCode,
    Dataset,
    HateTarget,
    Selected,
    Stance,
    TheStore,
)
from claimwatch.dashboards.api.session import Admitted

router = APIRouter(tags=["Posts and reviews"])

Limit = Annotated[int, Query(ge=1, le=1000)]
Offset = Annotated[int, Query(ge=0, le=10_000, description="For more, use `/api/export`.")]
Name = Annotated[str, Query(max_length=2000, description="As the post has it.")]

_FIELDS: dict[str, Any] = {
    name: ((list[str] if kind is list else kind) | None, ...)
    for name, kind in posts.COLUMNS.items()
}
Post = create_model("Post", **_FIELDS)


class ListedPost(Post):
    review: review.Review | None


class WaitingPost(Post):
    copies: int


class Posts(BaseModel):
    count: int
    posts: list[ListedPost]


class Queue(BaseModel):
    count: int
    posts: list[WaitingPost]


class Verdict(BaseModel):
    """null is "cannot tell". A claim implies `contrarian`, and a target implies `hate`."""

    contrarian: bool | None = None
    claim: ClaimCode | None = None
    stance: Stance | None = None
    hate: bool | None = None
    hate_target: HateTarget | None = None

    def checked(self) -> review.Review:
        return review.Review(**self.model_dump())


@router.get("/posts")
def list_posts(
    store: TheStore,
    selection: Selected,
    order: posts.Order = "newest",
    limit: Limit = 50,
    offset: Offset = 0,
) -> Posts:
    """A page of posts with their labels and any review. `count` is of the whole selection."""
    page = posts.page(store, selection, order, limit, offset)
    keys = [(post["platform"] or "", post["key"]) for post in page.posts]
    given = review.reviews_of(store, selection.dataset, keys)
    listed = [post | {"review": given.get(key)} for post, key in zip(page.posts, keys, strict=True)]
    return Posts.model_validate({"count": page.count, "posts": listed})


@router.get("/queue")
def list_waiting(
    store: TheStore,
    selection: Selected,
    order: queue.Order = "uncertain",
    limit: Limit = 50,
    offset: Offset = 0,
) -> Queue:
    """The posts that wait for a review, each wording once with its number of `copies`."""
    return Queue.model_validate(vars(queue.queue(store, selection, order, limit, offset)))


@router.put("/reviews")
def save_review(
    store: TheStore, dataset: Dataset, user: Admitted, platform: Name, key: Name, given: Verdict
) -> review.Review:
    """Confirm or correct a post's labels. The model's stay, and no share changes."""
    review.save(store, dataset, (platform, key), checked := given.checked(), user.name or "")
    return checked


@router.delete("/reviews", status_code=HTTPStatus.NO_CONTENT)
def withdraw_review(
    store: TheStore, dataset: Dataset, user: Admitted, platform: Name, key: Name
) -> None:
    """Take a review back, which returns its post to the queue."""
    review.withdraw(store, dataset, (platform, key), user.name or "")
