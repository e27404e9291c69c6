"""Logging in: a cookie for the page, and HTTP Basic for programs."""

from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.security import HTTPBasic, HTTPBasicCredentials
from pydantic import BaseModel, Field

from claimwatch.dashboards.login import SESSION_SECONDS, Logins, User

router = APIRouter(tags=["Login"])

_COOKIE = "claimwatch"
_ANYONE = User(None, "analyst")


class Credentials(BaseModel):
    name: str = Field(max_length=200)
    password: str = Field(max_length=1000)


def _logins(request: Request) -> Logins:
    logins: Logins = request.app.state.logins
    return logins


def _checked(request: Request, name: str, password: str) -> User:
    return _logins(request).check(name, password, request.client.host if request.client else "")


async def admitted(
    request: Request,
    basic: Annotated[HTTPBasicCredentials | None, Depends(HTTPBasic(auto_error=False))],
) -> User:
    """A reader may only GET, so a new route that writes cannot be left open by mistake."""
    if not _logins(request).required:
        return _ANYONE
    # What a browser sends as Basic is meant for a proxy in front.
    if basic and "sec-fetch-site" not in request.headers:
        user = _checked(request, basic.username, basic.password)
    else:
        user = _logins(request).resume(request.cookies.get(_COOKIE, ""))
    if request.method != "GET" and user.role != "analyst":
        raise HTTPException(HTTPStatus.FORBIDDEN, f"{user.name} may only read.")
    return user


Admitted = Annotated[User, Depends(admitted)]


@router.get("/session")
async def who_am_i(user: Admitted) -> User:
    """Where there is no login, everyone is an analyst with no name."""
    return user


@router.post("/session")
async def log_in(given: Credentials, request: Request, response: Response) -> User:
    """Sets a cookie for 12 hours. A program can send HTTP Basic with each request instead."""
    if not _logins(request).required:
        return _ANYONE
    user = _checked(request, given.name, given.password)
    response.set_cookie(
        _COOKIE,
        _logins(request).open(user),
        max_age=SESSION_SECONDS,
        secure=request.headers.get("origin", str(request.url)).startswith("https:"),
        httponly=True,
        samesite="strict",
    )
    return user


@router.delete("/session", status_code=HTTPStatus.NO_CONTENT)
async def log_out(request: Request, response: Response) -> None:
    """The cookie is worthless afterwards, to whoever has a copy."""
    _logins(request).close(request.cookies.get(_COOKIE, ""))
    response.delete_cookie(_COOKIE)
