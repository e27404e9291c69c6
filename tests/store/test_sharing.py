import json
import subprocess
import sys
import urllib.error
import urllib.request

import pytest

from claimwatch.errors import StoreError
from claimwatch.settings import Settings
from claimwatch.store.connection import Store
from tests.invented import post, put

OWNER = """
from claimwatch.settings import Settings
from claimwatch.store.connection import Store
with Store(Settings()) as store:
    store.command("SELECT 1")
    print(flush=True)
    input()
"""


@pytest.fixture
def owner():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", OWNER], **pipes) as process:
        process.stdout.readline()
        yield process
        process.kill()


@pytest.mark.parametrize("ending", ["exit", "kill"])
def test_a_guest_writes_through_the_owner_and_takes_over_when_it_ends(owner, ending):
    awkward = "it's \\ 100%s {x:String}\n FORMAT CSV"
    with Store(Settings()) as store:
        put(store, [post(awkward)])
        assert store.rows("SELECT text FROM posts WHERE text = %(text)s", text=awkward) == [
            {"text": awkward}
        ]
        owner.communicate(b"\n") if ending == "exit" else owner.kill()
        owner.wait()
        put(store, [post("later")])
        assert {row["text"] for row in store.rows("SELECT text FROM posts")} == {awkward, "later"}


def test_a_guest_is_told_why_a_statement_failed(owner):
    with Store(Settings()) as store, pytest.raises(StoreError, match="no_such_table"):
        store.rows("SELECT * FROM no_such_table")


def test_the_endpoint_needs_a_secret_that_only_the_user_can_read(store, home):
    address = home / "store" / "endpoint.json"
    assert address.stat().st_mode & 0o077 == address.parent.stat().st_mode & 0o077 == 0
    url = f"http://127.0.0.1:{json.loads(address.read_text())['port']}/"
    with pytest.raises(urllib.error.HTTPError, match="403"):
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, b"")


def test_a_config_file_in_the_working_folder_is_not_the_engines(tmp_path, monkeypatch, cli):
    (tmp_path / "config.xml").write_text("<another tool's")
    monkeypatch.chdir(tmp_path)
    assert "has no posts" in cli("daily").stderr


def test_a_guest_ignores_a_proxy_setting(store, cli, monkeypatch):
    put(store, [post()])
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:9")
    assert [line["posts"] for line in cli("daily", "--json").lines] == [1]
