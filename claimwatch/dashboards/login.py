"""Who may use the page: named analysts and readers, or anyone on loopback if none is named."""

import secrets
import time
from collections import OrderedDict
from dataclasses import dataclass
from http import HTTPStatus
from typing import Literal, Self

from fastapi import HTTPException
from pydantic import SecretStr, field_validator, model_validator

from claimwatch.settings import Variables

Role = Literal["analyst", "reader"]

SESSION_SECONDS = 12 * 3600
SHORTEST_PASSWORD = 12
TRIES, SECONDS_FOR_TRIES = 10, 300  # wrong passwords from one address
_MOST_REMEMBERED = 10_000


class LoginSettings(Variables):
    """Each is NAME:PASSWORD pairs, with white space between them."""

    analysts: SecretStr = SecretStr("")
    readers: SecretStr = SecretStr("")

    @field_validator("analysts", "readers")
    @classmethod
    def _strong(cls, pairs: SecretStr) -> SecretStr:
        for name, password in _pairs(pairs):
            # HTTP Basic has no agreed encoding beyond ASCII.
            if not (name and (name + password).isascii() and len(password) >= SHORTEST_PASSWORD):
                raise ValueError(
                    "give NAME:PASSWORD in ASCII for each person, with spaces between them and "
                    f"passwords of at least {SHORTEST_PASSWORD} characters"
                )
        return pairs

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        names = [name for pairs in (self.analysts, self.readers) for name, _ in _pairs(pairs)]
        if len(set(names)) < len(names):
            raise ValueError("a name is in CLAIMWATCH_ANALYSTS and CLAIMWATCH_READERS twice")
        return self


def _pairs(pairs: SecretStr) -> list[tuple[str, str]]:
    return [pair.partition(":")[::2] for pair in pairs.get_secret_value().split()]


@dataclass(frozen=True)
class User:
    name: str | None  # None where there is no login
    role: Role


class Logins:
    """For one event loop, so nothing is locked. Sessions end with the process."""

    def __init__(self, settings: LoginSettings) -> None:
        roles: dict[Role, SecretStr] = {"analyst": settings.analysts, "reader": settings.readers}
        self._people = {
            name: (password.encode(), User(name, role))
            for role, pairs in roles.items()
            for name, password in _pairs(pairs)
        }
        self._sessions: OrderedDict[str, tuple[User, float]] = OrderedDict()
        self._failures: OrderedDict[str, list[float]] = OrderedDict()

    @property
    def required(self) -> bool:
        return bool(self._people)

    def check(self, name: str, password: str, address: str) -> User:
        now = time.monotonic()
        failures = [at for at in self._failures.get(address, ()) if now - at < SECONDS_FOR_TRIES]
        if len(failures) >= TRIES:
            wait = round(failures[0] + SECONDS_FOR_TRIES - now) + 1
            raise HTTPException(
                HTTPStatus.TOO_MANY_REQUESTS,
                f"Too many wrong passwords. Try again in {wait} seconds.",
                {"Retry-After": str(wait)},
            )
        expected, user = self._people.get(name, (b"", None))
        if secrets.compare_digest(password.encode(errors="replace"), expected) and user:
            return user
        self._failures[address] = [*failures, now]
        if len(self._failures) > _MOST_REMEMBERED:
            self._failures.popitem(last=False)
        raise HTTPException(HTTPStatus.UNAUTHORIZED, "The name or the password is wrong.")

    def open(self, user: User) -> str:
        token = secrets.token_urlsafe()
        self._sessions[token] = user, time.monotonic() + SESSION_SECONDS
        if len(self._sessions) > _MOST_REMEMBERED:
            self._sessions.popitem(last=False)
        return token

    def resume(self, token: str) -> User:
        user, until = self._sessions.get(token, (None, 0))
        if user is None or time.monotonic() > until:
            raise HTTPException(HTTPStatus.UNAUTHORIZED, "Log in first.")
        return user

    def close(self, token: str) -> None:
        self._sessions.pop(token, None)
