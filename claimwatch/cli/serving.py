"""Serve the page beside whatever else a command does."""

import errno
import ipaddress
import os
import signal
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from claimwatch.errors import UserError

if TYPE_CHECKING:
    from claimwatch.store.connection import Store

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8765
_SECONDS_FOR_LAST_REQUESTS = 10

Host = Annotated[
    str,
    typer.Option(
        envvar="CLAIMWATCH_HOST", metavar="ADDRESS", help="The loopback address of the page."
    ),
]
Port = Annotated[
    int,
    typer.Option(
        envvar="CLAIMWATCH_PORT", min=0, max=65535, help="The page's port. 0 takes a free one."
    ),
]


@contextmanager
def serving(store: "Store", dataset: str, host: str, port: int) -> Iterator[str]:
    """Serve the page from a thread, opening on `dataset`, and yield its URL for you to print.

    Leaving the block waits for the requests in flight, so the store can be closed after it.
    """
    with _listen(host, port) as listener:
        import uvicorn

        from claimwatch.dashboards.app import create_app

        address, port = listener.getsockname()[:2]
        name = f"[{address}]" if listener.family == socket.AF_INET6 else address
        config = uvicorn.Config(
            create_app(store, dataset, name),
            log_config=None,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=_SECONDS_FOR_LAST_REQUESTS,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), name="page", daemon=True)
        thread.start()
        try:
            yield f"http://{name}:{port}/"
        finally:
            server.should_exit = True
            thread.join()


def interrupt_on_sigterm() -> None:
    """Make SIGTERM unwind the main thread as Ctrl-C does, so that every `with` block closes."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def announce_and_wait(url: str) -> None:
    """Print the URL, and return when the user stops the command."""
    with suppress(KeyboardInterrupt):
        print(f"The page is at {url} (Ctrl-C stops it)", flush=True)
        while True:
            time.sleep(1)  # a signal that another thread took is only handled on waking


def _listen(host: str, port: int) -> socket.socket:
    try:
        address = ipaddress.ip_address(DEFAULT_HOST if host == "localhost" else host.strip("[]"))
    except ValueError:
        address = None
    if address is None or not address.is_loopback:
        shown = port or DEFAULT_PORT
        raise UserError(
            f"--host must be a loopback address (127.0.0.1, ::1 or localhost), not '{host}': the "
            "page has no login. To see it from another computer, open an SSH tunnel there: "
            f"ssh -N -L {shown}:127.0.0.1:{shown} USER@THIS_SERVER"
        )
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    try:
        return socket.create_server((str(address), port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UserError(
                f"Port {port} is in use. Choose another with --port, or a free one with --port 0."
            ) from None
        reason = os.strerror(error.errno or 0)
        raise UserError(f"The page cannot listen on {host}, port {port}: {reason}.") from None
