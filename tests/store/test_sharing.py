import json
import os
import signal
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest

from claimwatch.errors import StoreError
from claimwatch.settings import Settings
from claimwatch.store import embedded, endpoint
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


def test_a_suspended_owner_is_reported(owner, monkeypatch):
    monkeypatch.setattr(embedded, "_WAIT_SECONDS", 0.2)
    owner.send_signal(signal.SIGSTOP)
    os.waitpid(owner.pid, os.WUNTRACED)
    with Store(Settings()) as store, pytest.raises(StoreError, match="Ctrl-Z"):
        store.rows("SELECT 1")


@pytest.mark.parametrize("part", [0, 0.5])
def test_a_reply_that_is_cut_short_is_asked_for_again(store, monkeypatch, part):
    reply = endpoint._Handler._reply

    def cut_short(handler, status, body):
        monkeypatch.setattr(endpoint._Handler, "_reply", reply)
        handler.send_response(status)
        handler.send_header("Content-Length", str(len(body)))
        handler.end_headers()
        handler.wfile.write(body[: int(len(body) * part)])  # two blocks: a half is well formed

    with Store(Settings()) as guest:
        guest.command("SELECT 1")
        monkeypatch.setattr(endpoint._Handler, "_reply", cut_short)
        assert len(guest.rows("SELECT * FROM numbers(20) SETTINGS max_block_size = 10")) == 20


def test_many_can_open_a_new_store_at_once():
    def write(text):
        with Store(Settings()) as store:
            put(store, [post(text)])
            return store.rows("SELECT text FROM current_posts WHERE text = %(text)s", text=text)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(write, "abcd")) == [[{"text": text}] for text in "abcd"]


def test_posts_pass_through_no_file_that_outlives_the_next_start(home, tmp_path, monkeypatch):
    left = home / "store" / "clickhouse" / "incoming" / "rows"
    left.parent.mkdir(parents=True)
    left.write_text("of a killed process")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    with Store(Settings()) as store:
        put(store, [post()])
    assert not list(left.parent.iterdir())


@pytest.mark.parametrize("name", ["données d'été 気候", r"100% #1 &a=b [c] (d) \e} f:g"])
def test_the_home_can_have_an_awkward_name(tmp_path, name):
    with Store(Settings(home=tmp_path / name)) as store:
        put(store, [post("ice")])
        assert store.rows("SELECT text FROM current_posts") == [{"text": "ice"}]
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("name", ["a?b", "a*", "{a,b}", "a.zip::b", "a\udcff"])
def test_a_home_that_the_engine_would_misread_is_refused(tmp_path, name):
    with Store(Settings(home=tmp_path / name)) as store, pytest.raises(StoreError, match="HOME"):
        store.command("SELECT 1")
