"""The in-process engine. One process owns the data folder and serves it to the others."""

import contextlib
import json
import re
import secrets
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import clickhouse_connect
import urllib3
from clickhouse_connect.driver import Client
from clickhouse_connect.driver.exceptions import DatabaseError
from filelock import FileLock, Timeout

from claimwatch.errors import StoreError

# The nearest client, and a way to one over HTTP, which most commands never need.
Opened = tuple[Client, Callable[[], Client]]

_WAIT_SECONDS = 60
_NO_ANSWER = (FileNotFoundError, json.JSONDecodeError, DatabaseError, urllib3.exceptions.HTTPError)


def connect(home: Path, resources: ExitStack) -> Opened:
    """Own the engine, or join its owner. Closing `resources` gives ownership up.

    Even the owner's inserts go over HTTP, because the in-process client would pass the rows through
    the system's temporary folder.
    """
    folder = home / "store"
    # The engine would read what follows "?" as options, and the others as a pattern for files.
    if re.search(r"[?*{]|::|[\ud800-\udfff]", str(folder)):
        raise StoreError(f"CLAIMWATCH_HOME must be in UTF-8, with no ?, *, {{ or :: in it: {home}")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    address = folder / "endpoint.json"
    lock = FileLock(folder / "owner.lock", thread_local=False)
    deadline = time.monotonic() + _WAIT_SECONDS
    while time.monotonic() < deadline:
        try:
            resources.enter_context(lock.acquire(blocking=False))
        except Timeout:
            # An owner that is starting or stopping has no working address.
            with contextlib.suppress(*_NO_ANSWER):
                return _join(address)
            time.sleep(0.05)
        else:
            return _own(folder / "clickhouse", address, resources)
    raise StoreError(
        f"Another claimwatch process holds {folder} and does not answer. "
        "If it was suspended with Ctrl-Z, resume it or end it."
    )


def _own(engine_path: Path, address: Path, resources: ExitStack) -> Opened:
    # It loads the engine, which a guest never needs.
    from claimwatch.store.endpoint import SETTINGS, Endpoint

    address.unlink(missing_ok=True)
    options = {"config-file": Path(__file__).with_name("engine.xml")} | SETTINGS
    client = clickhouse_connect.get_client(
        interface="chdb", path=str(engine_path), chdb_options=options
    )
    resources.callback(client.close)
    secret = secrets.token_urlsafe()
    endpoint = Endpoint(engine_path, secret)
    resources.callback(endpoint.close)
    address.touch(mode=0o600)
    resources.callback(address.unlink, missing_ok=True)
    address.write_text(json.dumps({"port": endpoint.server_port, "secret": secret}))
    return client, partial(_over_http, endpoint.server_port, secret)


def _join(address: Path) -> Opened:
    owner = json.loads(address.read_text())
    # A suspended owner still accepts connections, and the client would wait as for a long query.
    with urllib3.PoolManager(timeout=_WAIT_SECONDS, retries=False) as pool:
        pool.request("HEAD", f"http://127.0.0.1:{owner['port']}/")
    client = _over_http(**owner)
    return client, lambda: client


def _over_http(port: int, secret: str) -> Client:
    return clickhouse_connect.get_client(
        host="127.0.0.1",
        port=port,
        username="default",
        password=secret,
        compress=False,
        autogenerate_session_id=False,
        pool_mgr=urllib3.PoolManager(maxsize=8),  # the default one would obey HTTP_PROXY
    )
