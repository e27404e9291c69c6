"""The one way to the database, wherever it runs."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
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


class Store:
    """A migrated database, safe to share between threads. It connects on first use.

    Values go into SQL as `%(name)s`, and the client library quotes them. A statement may run twice
    if the connection drops, so each must be idempotent. Every failure is a `StoreError`.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._resources = ExitStack()
        self._client: Client | None = None
        self._connecting = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._connecting:
            self._client = None
            self._resources.close()

    def rows(self, sql: str, **values: object) -> list[dict[str, Any]]:
        return self._run(
            lambda client: list(client.query(sql, values, tz_mode="aware").named_results())
        )

    def command(self, sql: str, **values: object) -> None:
        self._run(lambda client: client.command(sql, values))

    def insert(self, table: str, rows: list[dict[str, Any]]) -> None:
        """Return once the rows are on disk. Columns that are left out take their defaults."""
        if rows:
            arrow = pa.Table.from_pylist(rows)
            self._run(lambda client: client.insert_arrow(table, arrow))

    def _run(self, call: Callable[[Client], T]) -> T:
        # When the process that owns an embedded store ends, this one takes over or finds its heir.
        tries_left = 0 if self._settings.clickhouse_url else _CHANGES_OF_OWNER
        while True:
            client = None
            try:
                client = self._connected()
                return call(client)
            except ClickHouseError as error:
                if not (tries_left and isinstance(error, OperationalError)):
                    raise StoreError(f"The store failed: {error}") from error
                tries_left -= 1
                if client is self._client:
                    self.close()

    def _connected(self) -> Client:
        with self._connecting, ExitStack() as resources:
            if self._client is None:
                client = self._open(resources)
                schema.migrate(client, self._settings.clickhouse_database)
                self._client, self._resources = client, resources.pop_all()
            return self._client

    def _open(self, resources: ExitStack) -> Client:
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
        return client
