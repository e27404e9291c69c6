"""Grafana's ClickHouse user, with its real profile and grants, in the engine."""

import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from claimwatch.settings import Settings
from claimwatch.store import rollups
from claimwatch.store.connection import Store
from tests.dashboards.grafana.plugin import QUERIES, expand
from tests.invented import post, put

DEPLOY = Path(__file__).parents[2] / "deploy/clickhouse"

# In a new process, since the engine reads its users once.
_RUN = """
import json, sys, chdb
session, errors = chdb.connect(sys.argv[1]), {}
session.query("USE claimwatch")
for name, sql in json.load(sys.stdin).items():
    try:
        session.query(sql)
    except RuntimeError as error:
        errors[name] = str(error)
print(json.dumps(errors))
"""


def configuration(folder):
    """The engine in a process signs in only as `default`, so that takes Grafana's place."""
    users = ElementTree.parse(DEPLOY / "grafana-user.xml")
    users.find("users/grafana").tag = "default"
    ElementTree.SubElement(users.find("profiles"), "default")
    profile = users.find("profiles/grafana")
    profile.remove(profile.find("constraints"))  # only a server has `changeable_in_readonly`
    users.write(folder / "users.xml")
    server = folder / "server.xml"
    server.write_text(f"<clickhouse><users_config>{folder}/users.xml</users_config></clickhouse>")
    return server


def test_it_can_run_every_query_of_the_dashboards_and_nothing_that_writes(home, tmp_path):
    with Store(Settings()) as store:
        put(store, [post()])
        rollups.refresh(store)
    allowed = {
        name: expand(sql, "2022-06-01T00:00", "2022-06-02T00:00") for name, sql in QUERIES.items()
    }
    refused = {
        "insert": "INSERT INTO removals (target) VALUES ('1')",
        "drop": "DROP TABLE posts",
        "another setting": "SELECT 1 SETTINGS readonly = 0",
        "another database": "SELECT * FROM system.users",
        "a file": f"SELECT * FROM file('{tmp_path}/users.xml', LineAsString)",
    }
    engine = f"{home}/store/clickhouse?config-file={configuration(tmp_path)}"
    done = subprocess.run(
        [sys.executable, "-c", _RUN, engine],
        input=json.dumps(allowed | refused),
        env=os.environ | {"CLAIMWATCH_GRAFANA_CLICKHOUSE_PASSWORD": ""},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    errors = json.loads(done.stdout)
    assert errors.keys() == refused.keys(), errors
    assert all("READONLY" in error or "ACCESS_DENIED" in error for error in errors.values()), errors
