"""What the roles ask of a ClickHouse server, as far as the engine can show it."""

import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import chdb

from claimwatch.settings import Settings
from claimwatch.store.connection import Store
from claimwatch.store.endpoint import Endpoint

ROOT = Path(__file__).parents[2]
SCHEMA = "SELECT name, create_table_query FROM system.tables WHERE database = currentDatabase()"

# In a new process, since the engine reads its users once.
_PURGE = """
import sys, chdb
from claimwatch.records import Removal
from claimwatch.settings import Settings
from claimwatch.store import purge, removals, rollups
from claimwatch.store.connection import Store
from claimwatch.store.endpoint import Endpoint
from tests.invented import post, put

engine = chdb.connect(f"{sys.argv[1]}/engine?config-file={sys.argv[1]}/server.xml")
server = Endpoint(f"{sys.argv[1]}/engine", "invented")
url = f"http://127.0.0.1:{server.server_port}"
with Store(Settings(clickhouse_url=url, clickhouse_password="invented")) as store:
    put(store, [post(key="kept"), post("Rare words", key="gone")])
    rollups.refresh(store)
    removals.write(store, [Removal(platform="x", kind="post", target="gone")])
    purge.purge(store)
    print(store.rows("SELECT key FROM posts"))
    store.rows("SELECT * FROM system.users")
"""


def test_roles_that_start_together_all_migrate_an_empty_database(tmp_path):
    roles = 4
    together = threading.Barrier(roles)
    engine = tmp_path / "engine"
    with closing(chdb.connect(str(engine))), closing(Endpoint(engine, "invented")) as server:
        url = f"http://127.0.0.1:{server.server_port}"

        def schema():
            with Store(Settings(clickhouse_url=url, clickhouse_password="invented")) as store:
                assert store.rows("SELECT * FROM hours") == []
                return {row["name"]: row["create_table_query"] for row in store.rows(SCHEMA)}

        def start(_):
            together.wait(120)
            schema()

        with ThreadPoolExecutor(roles) as pool:
            list(pool.map(start, range(roles)))
        raced = schema()
        server.run(b"DROP DATABASE claimwatch SYNC", None)
        assert raced == schema()


def test_the_grants_in_the_manual_are_enough_to_migrate_write_and_purge(tmp_path):
    manual = (ROOT / "docs/operations.md").read_text()
    grants = re.findall(r"^(GRANT .*) TO claimwatch;$", manual, re.MULTILINE)
    queries = "".join(f"<query>{grant}</query>" for grant in grants)
    (tmp_path / "users.xml").write_text(
        "<clickhouse><profiles><default/></profiles><users><default><password/>"
        f"<grants>{queries}</grants></default></users></clickhouse>"
    )
    (tmp_path / "server.xml").write_text(
        f"<clickhouse><users_config>{tmp_path}/users.xml</users_config></clickhouse>"
    )
    command = [sys.executable, "-c", _PURGE, tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=300)
    assert done.stdout == "[{'key': 'kept'}]\n", done.stderr
    assert "SHOW USERS" in done.stderr  # so the grants were in force
