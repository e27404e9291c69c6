"""The HTTP API. It gives the same numbers as the commands, from the same functions."""

from fastapi import APIRouter, Depends

from claimwatch.dashboards.api import (
    audits,
    catalogue,
    classification,
    episodes,
    numbers,
    publishing,
    reviews,
    session,
    videos,
)
from claimwatch.dashboards.api.requests import Problem

_PROBLEMS = {
    400: "The Host header is not this server's, or the body cannot be read.",
    401: "A login is needed.",
    403: "It came from another site, or needs an analyst.",
    404: "There is no such dataset, episode, audit or video.",
    413: "The body is too long.",
    414: "The query is too long.",
    422: "A parameter is wrong.",
    429: "Too many wrong passwords, or too many batches at once.",
    503: "The store failed. Try again.",
}

router = APIRouter(
    prefix="/api",
    responses={code: {"model": Problem, "description": text} for code, text in _PROBLEMS.items()},
)
for _part in (catalogue, numbers, episodes, reviews, audits, publishing, videos, classification):
    router.include_router(_part.router, dependencies=[Depends(session.admitted)])
router.include_router(session.router)
