"""Bring a database up to date.

`migrations/` holds the tables' history: each file runs once, in order, and never changes after a
release. A file that is cut short runs again from its top, so its statements must be idempotent.
`views/` holds today's definitions, which store nothing and are replaced whenever they change.
"""

import hashlib
from pathlib import Path

from clickhouse_connect.driver import Client

from claimwatch.errors import UserError

MIGRATIONS = Path(__file__).with_name("migrations")
VIEWS = Path(__file__).with_name("views")

_LEDGER = """
CREATE TABLE IF NOT EXISTS migrations (
    name String,
    checksum String,
    applied_at DateTime64(6, 'UTC') DEFAULT now64(6)
) ENGINE = ReplacingMergeTree(applied_at) ORDER BY name
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
"""


def migrate(client: Client, database: str) -> None:
    """Also makes `database` the client's default. An up-to-date database is only read."""
    if not client.command(f"EXISTS DATABASE {database}"):
        client.command(f"CREATE DATABASE IF NOT EXISTS {database}")
    client.database = database
    if not client.command("EXISTS TABLE migrations"):
        client.command(_LEDGER)
    applied = {
        row[0]: row[1]
        for row in client.query("SELECT name, checksum FROM migrations FINAL").result_rows
    }

    steps = {path.stem: path.read_text("utf-8") for path in sorted(MIGRATIONS.glob("*.sql"))}
    steps["views"] = "\n".join(path.read_text("utf-8") for path in sorted(VIEWS.glob("*.sql")))
    if unknown := sorted(applied.keys() - steps.keys()):
        raise UserError(f"A newer claimwatch wrote this store ({unknown[-1]}). Upgrade to open it.")
    for name, script in steps.items():
        checksum = hashlib.sha256(script.encode()).hexdigest()
        if name not in applied or (name == "views" and applied[name] != checksum):
            for statement in filter(str.strip, script.split(";\n")):
                client.command(statement)
            client.command(
                "INSERT INTO migrations (name, checksum) SELECT %s, %s", (name, checksum)
            )
