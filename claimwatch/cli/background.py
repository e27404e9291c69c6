"""For commands that run until stopped: work that repeats beside them, and a clean stop."""

import logging
import signal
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


@contextmanager
def stop_on_signal(stop: threading.Event) -> Iterator[None]:
    """SIGTERM or Ctrl-C sets `stop`, and a second ends the process at once. For the main thread."""
    numbers = (signal.SIGINT, signal.SIGTERM)

    def on_signal(*_: object) -> None:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
        # From a thread, as the code that was interrupted may hold the event's lock.
        threading.Thread(target=stop.set).start()

    usual = {number: signal.signal(number, on_signal) for number in numbers}
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
