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

from claimwatch.cli import output
from claimwatch.errors import UserError

if TYPE_CHECKING:
    from claimwatch.store.connection import Store

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8765
_SECONDS_FOR_LAST_REQUESTS = 10

Host = Annotated[
    str,
    typer.Option(
        envvar="CLAIMWATCH_HOST",
        metavar="ADDRESS",
        help="The page's address. Any but loopback needs a login in CLAIMWATCH_ANALYSTS.",
    ),
]
Port = Annotated[
    int,
    typer.Option(
        envvar="CLAIMWATCH_PORT", min=0, max=65535, help="The page's port. 0 takes a free one."
    ),
]


@contextmanager
def serving(
    store: "Store", dataset: str, host: str, port: int, model: str = "default"
) -> Iterator[str]:
    """Serve the page from a thread, opening on `dataset`, and yield its URL for you to print.

    Leaving the block waits for the requests in flight, so the store can be closed after it.
    """
    with _listen(host, port) as listener:
        import uvicorn

        from claimwatch.dashboards.app import create_app

        address, port = listener.getsockname()[:2]
        address = {"0.0.0.0": DEFAULT_HOST, "::": "::1"}.get(address, address)
        name = f"[{address}]" if listener.family == socket.AF_INET6 else address
        config = uvicorn.Config(
            create_app(store, dataset, address, model),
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
        raise UserError(
            f"--host must be an address, such as 127.0.0.1 or 0.0.0.0, and not '{host}'."
        ) from None
    if not address.is_loopback:
        _require_login(host, port or DEFAULT_PORT)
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


def _require_login(host: str, port: int) -> None:
    from claimwatch.dashboards.login import Logins, LoginSettings

    if not Logins(LoginSettings()).required:
        raise UserError(
            f"Other computers can reach {host}, so the page needs a login there. Set "
            "CLAIMWATCH_ANALYSTS, or CLAIMWATCH_READERS for read-only users, to NAME:PASSWORD for "
            "each person. Or stay on loopback, and open an SSH tunnel from the other computer: "
            f"ssh -N -L {port}:127.0.0.1:{port} USER@THIS_SERVER"
        )
    output.note("The page speaks plain HTTP. Beyond a trusted network, put HTTPS in front of it.")
