"""Failures that are the user's to fix."""

from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    """Shown as one message, with no traceback. It names the cause and any cure."""


class StoreError(UserError):
    """The store could not be reached or refused a statement. Every write is safe to try again."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wrap the imports that only an extra provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise UserError(
            f"{purpose} needs the {extra} extra ({error.name} is missing). "
            f'In a checkout of claimwatch, run: pip install ".[{extra}]"'
        ) from None
