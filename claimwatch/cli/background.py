"""Repeat some work beside whatever else a command does."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from claimwatch.cli import output
from claimwatch.errors import UserError

log = logging.getLogger(__name__)


@contextmanager
def every(seconds: float, name: str, work: Callable[[], object]) -> Iterator[None]:
    """Run `work` now and after each pause. Leaving the block waits for the round in progress."""
    stop = threading.Event()

    def repeat() -> None:
        while not stop.is_set():
            try:
                work()
            except UserError as error:
                output.note(f"{name} failed, and will run again: {error}")
            except Exception:  # a fault here must not end collection, which cannot be redone
                log.exception("%s failed, and will run again.", name)
            stop.wait(seconds)

    thread = threading.Thread(target=repeat, name=name, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
