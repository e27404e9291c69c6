"""Enough of ClickHouse's HTTP interface for other processes to use this one's engine.

It runs any SQL, so it listens on loopback only and asks for a secret.
"""

import base64
import contextlib
import hmac
import re
import shutil
import tempfile
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

import chdb
from clickhouse_connect.driver.binding import format_str, quote_identifier

USER = "default"
SETTINGS = {
    # Compiling a statement takes longer than it saves, at the sizes that one machine holds.
    "compile_expressions": 0,
    "compile_aggregate_expressions": 0,
    "compile_sort_description": 0,
    # Or a search for "CO2", or for a part of many words such as "climate", would read every text.
    "text_index_like_min_pattern_length": 3,
    "text_index_like_max_postings_to_read": 5000,
}
_INSERT_OF_DATA = re.compile(rb"(INSERT INTO [^\n]+?) FORMAT (Arrow)\n")
_FORMAT = re.compile(r"\bFORMAT (\w+)\s*$")


class Endpoint(ThreadingHTTPServer):
    daemon_threads = False  # so that closing waits for the statements in flight
    request_queue_size = 128

    def __init__(self, engine_path: Path, secret: str, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.engine_path = engine_path
        # Not the system's folder, where the posts of a killed process would outlive a purge.
        self._incoming = Path(engine_path, "incoming")
        shutil.rmtree(self._incoming, ignore_errors=True)
        self._incoming.mkdir(parents=True, exist_ok=True)
        self.authorization = b"Basic " + base64.b64encode(f"{USER}:{secret}".encode())
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def run(self, statement: bytes, database: str | None) -> bytes:
        with contextlib.closing(
            chdb.connect(f"{self.engine_path}?{urlencode(SETTINGS)}")
        ) as session:
            if database:
                session.query(f"USE {quote_identifier(database)}")
            if insert := _INSERT_OF_DATA.match(statement):
                # The engine takes binary rows only from a file.
                with tempfile.NamedTemporaryFile(dir=self._incoming) as rows:
                    rows.write(statement[insert.end() :])
                    rows.flush()
                    into, layout = insert[1].decode(), insert[2].decode()
                    session.query(f"{into} FROM INFILE {format_str(rows.name)} FORMAT {layout}")
                return b""
            sql = statement.decode()
            named = _FORMAT.search(sql)
            return bytes(session.query(sql, named[1] if named else "TabSeparated").bytes())


class _Handler(BaseHTTPRequestHandler):
    server: Endpoint
    timeout = 10

    def do_POST(self) -> None:
        offered = self.headers.get("Authorization", "").encode()
        if not hmac.compare_digest(offered, self.server.authorization):
            self._reply(HTTPStatus.FORBIDDEN, b"Code: 516. Authentication failed.")
            return
        length = int(self.headers.get("Content-Length", 0))
        statement = self.rfile.read(length)
        if len(statement) < length:  # the caller died; half a statement must not run
            return
        parameters = dict(parse_qsl(urlsplit(self.path).query))
        if "query" in parameters:
            statement = parameters["query"].encode() + b"\n" + statement
        try:
            result = self.server.run(statement, parameters.get("database"))
        except (RuntimeError, OSError) as error:
            self._reply(HTTPStatus.INTERNAL_SERVER_ERROR, str(error).encode())
        else:
            self._reply(HTTPStatus.OK, result)

    def _reply(self, status: HTTPStatus, body: bytes) -> None:
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            if code := status != HTTPStatus.OK and re.match(rb"Code: (\d+)", body):
                self.send_header("X-ClickHouse-Exception-Code", code[1].decode())
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not logged: standard error belongs to the command."""
