import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest

from claimwatch.cli.serving import serving
from claimwatch.errors import UserError
from claimwatch.settings import Settings
from claimwatch.store.connection import Store
from tests.invented import post, put


@contextmanager
def served():
    with subprocess.Popen(
        [sys.executable, "-m", "claimwatch", "serve"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background would pass on its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())[0]
            yield process, httpx.get(f"{url}api/datasets", trust_env=False, timeout=120).json()
        finally:
            process.kill()


@pytest.fixture(autouse=True)
def free_port(home, monkeypatch):
    monkeypatch.setenv("CLAIMWATCH_PORT", "0")


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_it_cleanly_and_closes_the_store(home, stop):
    with served() as (process, catalogue):
        assert catalogue["datasets"] == []
        assert (home / "store/endpoint.json").exists()
        process.send_signal(stop)
        _, notes = process.communicate(timeout=120)
    assert (process.returncode, notes) == (0, "The dataset 'default' has no posts yet.\n")
    assert not (home / "store/endpoint.json").exists()


def test_with_no_default_dataset_it_opens_on_real_posts_before_invented_ones(store):
    put(store, [post()], "demo")
    put(store, [post()], "floods")
    with served() as (_, catalogue):
        assert catalogue["default"] == "floods"


@pytest.mark.parametrize("command", ["serve", "demo"])
def test_a_busy_port_is_a_clear_error(store, cli, command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in cli(command, "--port", port, status=1).stderr
    assert not store.rows("SELECT 1 FROM posts")


@pytest.mark.parametrize(
    ("host", "refusal"),
    [
        *((host, r"needs a login.*ssh -N -L 9000:") for host in ("0.0.0.0", "::", "192.0.2.1")),
        *((host, "must be an address") for host in ("", "localhost.example")),
    ],
)
def test_any_other_address_is_refused_before_a_socket_is_made(host, refusal, monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("It listened."))
    with (
        pytest.raises(UserError, match=refusal),
        serving(Store(Settings()), "default", host, 9000),
    ):
        pass


def test_on_every_address_even_this_computer_must_log_in(monkeypatch):
    monkeypatch.setenv("CLAIMWATCH_READERS", "editor:twelve-letters")
    with (
        serving(Store(Settings()), "default", "0.0.0.0", 0) as url,
        httpx.Client(base_url=f"{url}api/", trust_env=False, timeout=120) as client,
    ):
        assert client.get("taxonomy").status_code == 401
        client.post("session", json={"name": "editor", "password": "twelve-letters"})
        assert client.get("taxonomy").status_code == 200
        assert client.post("classify", json={"texts": []}).status_code == 403
        client.delete("session")
        assert client.get("taxonomy").status_code == 401
