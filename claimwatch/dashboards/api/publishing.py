"""Files to take away: posts, reviews and the bulletin."""

import re
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse, StreamingResponse

from claimwatch.analytics import posts
from claimwatch.analytics.reviews.examples import EXAMPLE_COLUMNS, Origin, examples, reviewed
from claimwatch.analytics.selection import Selection
from claimwatch.dashboards.api.requests import Selected, TheStore
from claimwatch.dashboards.export import FORMATS, csv_bytes
from claimwatch.dashboards.report import bulletin
from claimwatch.settings import Settings

router = APIRouter(tags=["Publishing"])

# The bulletin has a policy of its own, which forbids all but its styles. The page previews it.
_BULLETIN_POLICY = "script-src 'none'; object-src 'none'; frame-ancestors 'self'"


def _gives(*kinds: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {FORMATS[kind].media_type: {} for kind in kinds}}}


def _named(how: str, selection: Selection, what: str, suffix: str) -> dict[str, str]:
    parts = ("claimwatch", what, selection.dataset, selection.first, selection.last)
    name = re.sub(r"[^A-Za-z0-9.-]", "_", "-".join(str(part) for part in parts if part))
    return {"Content-Disposition": f'{how}; filename="{name}.{suffix}"'}


@router.get("/export", response_class=StreamingResponse, responses=_gives(*FORMATS))
def export_posts(
    store: TheStore,
    selection: Selected,
    kind: Annotated[Literal["csv", "xlsx", "jsonl", "parquet"], Query(alias="format")] = "csv",
) -> StreamingResponse:
    """Every selected post, oldest first, streamed. If the store fails, the connection is cut."""
    (scratch := Settings().home).mkdir(parents=True, exist_ok=True)
    return StreamingResponse(
        FORMATS[kind].chunks(posts.pages(store, selection), scratch),
        media_type=FORMATS[kind].media_type,
        headers=_named("attachment", selection, "posts", kind),
    )


@router.get("/reviews", response_class=Response, responses=_gives("csv"))
def export_reviews(store: TheStore, selection: Selected, only: Origin | None = None) -> Response:
    """The reviewed posts, as the CSV that `train` and `evaluate` take."""
    return Response(
        csv_bytes(EXAMPLE_COLUMNS, examples(reviewed(store, selection, only))),
        media_type=FORMATS["csv"].media_type,
        headers=_named("attachment", selection, "reviews", "csv"),
    )


@router.get("/report", response_class=Response, responses={200: {"content": {"text/html": {}}}})
def write_bulletin(
    store: TheStore,
    selection: Selected,
    names: Annotated[bool, Query(description="Name accounts, and link to their posts.")] = False,
    title: Annotated[str | None, Query(max_length=200)] = None,
) -> HTMLResponse:
    """The bulletin: one HTML file that loads nothing and prints well."""
    return HTMLResponse(
        bulletin(store, selection, names=names, title=title),
        headers=_named("inline", selection, "bulletin", "html")
        | {"Content-Security-Policy": _BULLETIN_POLICY},
    )
