import json
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from unittest.mock import Mock

import httpx

from claimwatch.analytics.alerts.settings import AlertSettings
from claimwatch.classifiers import classifier
from claimwatch.cli import feeds, serving
from claimwatch.cli.commands.watch import watch
from claimwatch.dashboards.api import classification
from tests.ingest.feeds.networks import Reply, XService, commit, http, jetstream, wait_until


@contextmanager
def watching(server):
    command = [sys.executable, "-m", "claimwatch", "watch", "bluesky", "--server", server]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--port", "0", "--every", "1"], **pipes) as process:
        try:
            process.page = re.search(r"http://\S+", process.stdout.readline())[0]
            yield process
        finally:
            process.kill()


def test_watch_survives_a_kill_and_counts_each_post_once(store, home, cli):
    start = datetime(2025, 3, 1, 23, 58, tzinfo=UTC)
    times = [start + timedelta(minutes=4 * n) for n in range(365)]
    frames = [
        commit(n, at, "Climate change is real." if n < 1 or n > 360 else "Cats.")
        for n, at in enumerate(times)
    ]
    frames.append(commit(365, times[-1], rkey="r364", operation="delete"))

    def cursor():
        return [json.loads(path.read_text())["sequence"] for path in home.glob("cursors/*.json")]

    with jetstream(frames[:363], frames[361:]) as (url, queries):
        with watching(url):
            wait_until(lambda: cursor() == [362])
        with watching(url) as process:
            wait_until(lambda: cursor() == [365])
            wait_until(lambda: not store.rows("SELECT 1 FROM changes FINAL WHERE state = 2"))
            assert httpx.get(process.page, trust_env=False).status_code == 200
            process.send_signal(signal.SIGTERM)
            _, notes = process.communicate(timeout=120)
    assert (process.returncode, queries[1]["cursor"]) == (0, ["362"])
    assert "resuming from 2025-03-03 00:06:00 UTC" in notes and "Traceback" not in notes
    assert [
        (day["day"], day["coverage"], day["posts"]) for day in cli("daily", "--json").lines
    ] == [
        ("2025-03-01", "partial", 1),
        ("2025-03-02", "whole", 0),
        ("2025-03-03", "partial", 3),
    ]
    assert "climate change" in (home / "terms.txt").read_text()


def test_alerts_link_to_the_port_of_the_page_whose_api_has_the_model_of_the_feed(monkeypatch):
    def follow(*_):
        route = f"{AlertSettings().base_url}api/classify"
        assert httpx.post(route, json={"texts": []}, trust_env=False, timeout=120).json() == []

    load = Mock(**{"return_value.classify.return_value": []})
    monkeypatch.setattr(classifier, "Classifier", load)
    monkeypatch.setattr(classification, "_classifier", load)
    monkeypatch.setattr(feeds, "open_feed", Mock())
    monkeypatch.setattr(feeds, "follow", follow)
    monkeypatch.setattr(serving, "interrupt_on_sigterm", Mock())
    monkeypatch.setenv("CLAIMWATCH_BASE_URL", "")
    watch("bluesky", model="mine", port=0)
    assert [call.args for call in load.call_args_list] == [("mine",)] * 2


def test_a_bad_token_ends_the_command(cli, monkeypatch):
    assert "CLAIMWATCH_X_TOKEN" in cli("watch", "x", status=1).stderr
    monkeypatch.setenv("CLAIMWATCH_X_TOKEN", "s3cret")
    with http(XService()) as service:
        service.streams = [Reply({"title": "Unauthorized"}, 401)]
        done = cli("watch", "x", "--server", service.url, "--port", "0", status=1)
    assert "Check CLAIMWATCH_X_TOKEN" in done.stderr and "s3cret" not in done.stdout + done.stderr
