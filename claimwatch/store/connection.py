"""The one way to the database, wherever it runs."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from typing import Any, Self, TypeVar

import clickhouse_connect
import pyarrow as pa
from clickhouse_connect.driver import Client
from clickhouse_connect.driver.exceptions import ClickHouseError, OperationalError

from claimwatch.errors import StoreError
from claimwatch.settings import Settings
from claimwatch.store import embedded, schema

T = TypeVar("T")

_CHANGES_OF_OWNER = 20


class _Clients:
    def __init__(self, nearest: Client, over_http: Callable[[], Client]) -> None:
        self.nearest, self._over_http = nearest, over_http

    @cached_property
    def over_http(self) -> Client:
        client = self._over_http()
        client.database = self.nearest.database
        return client


class Store:
    """A migrated database, safe to share between threads. It connects on first use.

    Values go into SQL as `%(name)s`, and the client library quotes them. A statement may run twice
    if the connection drops, so each must be idempotent. Every failure is a `StoreError`.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._resources = ExitStack()
        self._clients: _Clients | None = None
        self._connecting = threading.Lock()
        self._in_process = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._connecting:
            self._clients = None
            self._resources.close()

    def rows(self, sql: str, **values: object) -> list[dict[str, Any]]:
        return self._statement(
            lambda client: list(client.query(sql, values, tz_mode="aware").named_results())
        )

    def command(self, sql: str, **values: object) -> None:
        self._statement(lambda client: client.command(sql, values))

    def insert(self, table: str, rows: list[dict[str, Any]]) -> None:
        """Return once the rows are on disk. Columns that are left out take their defaults."""
        if rows:
            arrow = pa.Table.from_pylist(rows)
            self._run(lambda via: via.over_http.insert_arrow(table, arrow))

    def _statement(self, call: Callable[[Client], T]) -> T:
        # The in-process client is the quicker, but takes one statement at a time.
        if not self._in_process.acquire(blocking=False):
            return self._run(lambda via: call(via.over_http))
        try:
            return self._run(lambda via: call(via.nearest))
        finally:
            self._in_process.release()

    def _run(self, call: Callable[[_Clients], T]) -> T:
        # When the process that owns an embedded store ends, this one takes over or finds its heir.
        tries_left = 0 if self._settings.clickhouse_url else _CHANGES_OF_OWNER
        while True:
            clients = None
            try:
                clients = self._connected()
                return call(clients)
            except ClickHouseError as error:
                if not (tries_left and isinstance(error, OperationalError)):
                    raise StoreError(f"The store failed: {error}") from error
                tries_left -= 1
                if clients is self._clients:
                    self.close()

    def _connected(self) -> _Clients:
        with self._connecting, ExitStack() as resources:
            if self._clients is None:
                clients = _Clients(*self._open(resources))
                schema.migrate(clients.nearest, self._settings.clickhouse_database)
                self._clients, self._resources = clients, resources.pop_all()
            return self._clients

    def _open(self, resources: ExitStack) -> embedded.Opened:
        if self._settings.clickhouse_url is None:
            return embedded.connect(self._settings.home, resources)
        client = clickhouse_connect.get_client(
            dsn=self._settings.clickhouse_url,
            username=self._settings.clickhouse_user,
            password=self._settings.clickhouse_password.get_secret_value(),
            compress=False,
            autogenerate_session_id=False,  # a session takes one statement at a time
        )
        resources.callback(client.close)
        return client, lambda: client
