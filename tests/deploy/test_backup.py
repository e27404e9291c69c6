"""The two ways to back up that docs/operations.md gives."""

import contextlib
import shutil

import chdb

from claimwatch.records import Removal
from claimwatch.settings import Settings
from claimwatch.store import removals, rollups
from claimwatch.store.connection import Store
from tests.invented import labelled, post, put


def contents(store):
    rollups.refresh(store)
    return [
        store.rows("SELECT * FROM current_posts ORDER BY key"),
        store.rows("SELECT * FROM totals ORDER BY step, start"),
        store.rows("SELECT * FROM removals ORDER BY target"),
    ]


def fill():
    with Store(Settings()) as store:
        put(store, [post(key="kept"), labelled(post(), "5_2"), post(key="gone")])
        removals.write(store, [Removal(platform="x", kind="post", target="gone")])
        found = contents(store)
    assert len(found[0]) == 2
    return found


def test_a_copy_of_the_data_folder_is_a_backup(home, tmp_path):
    before = fill()
    shutil.make_archive(tmp_path / "backup", "tar", home)
    shutil.rmtree(home)
    shutil.unpack_archive(tmp_path / "backup.tar", tmp_path / "elsewhere")
    with Store(Settings(home=tmp_path / "elsewhere")) as store:
        assert contents(store) == before


def test_backup_and_restore_statements_bring_a_dropped_database_back(home, tmp_path):
    before = fill()
    config = tmp_path / "config.xml"
    config.write_text(
        f"<clickhouse><backups><allowed_path>{tmp_path}</allowed_path></backups></clickhouse>"
    )
    with contextlib.closing(
        chdb.connect(f"{home}/store/clickhouse?config-file={config}")
    ) as engine:
        engine.query("BACKUP DATABASE claimwatch TO File('monday.tar')")
        engine.query("DROP DATABASE claimwatch SYNC")
        engine.query("RESTORE DATABASE claimwatch FROM File('monday.tar')")
    with Store(Settings()) as store:
        assert contents(store) == before
