"""What the cluster's roles share: /health and /metrics."""

import json
import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import TYPE_CHECKING

from pydantic import Field

from claimwatch.cli import output
from claimwatch.errors import UserError, needs_extra
from claimwatch.settings import Variables

if TYPE_CHECKING:
    from claimwatch.stream_processors.vitals import Vitals


class HealthSettings(Variables):
    health_host: str = "127.0.0.1"
    # 0 takes any free port, so that several roles can start on one machine.
    health_port: int = Field(0, ge=0, le=65535)


@contextmanager
def role(name: str) -> Iterator["Vitals"]:
    """Serve the role's health and metrics while it runs."""
    with needs_extra("cluster", f"`claimwatch {name}`"):
        from claimwatch.stream_processors.vitals import StoppedError, Vitals

    logging.getLogger("urllib3").setLevel(logging.ERROR)  # or a line for each try of an outage
    vitals = Vitals(name)
    with _Server(HealthSettings(), vitals) as server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        output.note(f"Health is at {server.url}/health, and metrics are at /metrics.")
        try:
            with suppress(StoppedError):
                yield vitals
        finally:
            server.shutdown()


class _Server(ThreadingHTTPServer):
    def __init__(self, settings: HealthSettings, vitals: "Vitals") -> None:
        host, port = settings.health_host, settings.health_port
        self.vitals = vitals
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Handler)
        except OSError as error:
            raise UserError(
                f"Cannot serve health on {host}:{port}: {error.strerror}. "
                "Set CLAIMWATCH_HEALTH_HOST or CLAIMWATCH_HEALTH_PORT."
            ) from None
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self.server_port}"


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 10

    def do_GET(self) -> None:
        from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

        vitals = self.server.vitals
        match self.path.partition("?")[0]:
            case "/metrics":
                self._reply(HTTPStatus.OK, CONTENT_TYPE_LATEST, generate_latest(vitals.registry))
            case "/health":
                # Only the parts' names: an error's text can quote a post, and is in the log.
                waiting = sorted(vitals.troubles)
                body = {"role": vitals.role, "healthy": not waiting, "waiting": waiting}
                status = HTTPStatus.SERVICE_UNAVAILABLE if waiting else HTTPStatus.OK
                self._reply(status, "application/json", json.dumps(body).encode())
            case _:
                self._reply(HTTPStatus.NOT_FOUND, "text/plain", b"Try /health or /metrics.\n")

    def _reply(self, status: HTTPStatus, kind: str, body: bytes) -> None:
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Probes come every few seconds, and would bury the role's own lines."""
