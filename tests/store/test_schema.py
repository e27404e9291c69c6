import shutil

import pytest

from claimwatch.errors import StoreError, UserError
from claimwatch.settings import Settings
from claimwatch.store import schema
from claimwatch.store.connection import Store
from tests.invented import post, put


@pytest.fixture
def migrations(tmp_path, monkeypatch):
    folder = shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations")
    monkeypatch.setattr(schema, "MIGRATIONS", folder)
    return folder


def rows(sql):
    with Store(Settings()) as store:
        return store.rows(sql)


def test_a_failed_migration_blocks_the_store_until_it_passes_and_then_runs_no_more(migrations):
    with Store(Settings()) as store:
        put(store, [post("kept")])
    step = migrations / "9000_notes.sql"
    add = "ALTER TABLE posts ADD COLUMN IF NOT EXISTS note String DEFAULT 'new';\n"
    step.write_text(add + "NOT SQL;\n")
    with pytest.raises(StoreError):
        rows("SELECT 1")
    step.write_text(add)
    assert rows("SELECT text, note FROM posts") == [{"text": "kept", "note": "new"}]
    step.write_text("NOT SQL;\n")
    assert rows("SELECT count() AS posts FROM posts") == [{"posts": 1}]


def test_every_migration_can_run_twice(store):
    put(store, [post()])
    store.command("TRUNCATE TABLE migrations")
    store.close()
    assert store.rows("SELECT count() AS posts FROM current_posts") == [{"posts": 1}]


def test_a_store_from_a_newer_version_is_refused(store):
    store.insert("migrations", [{"name": "9000_later"}])
    store.close()
    with pytest.raises(UserError, match="newer claimwatch"):
        store.rows("SELECT 1")


def test_a_changed_view_is_replaced(tmp_path, monkeypatch):
    views = shutil.copytree(schema.VIEWS, tmp_path / "views")
    monkeypatch.setattr(schema, "VIEWS", views)
    for number in (1, 2):
        (views / "9.sql").write_text(f"CREATE OR REPLACE VIEW v AS SELECT {number} AS n;\n")
        assert rows("SELECT n FROM v") == [{"n": number}]
