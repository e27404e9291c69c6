"""`claimwatch grafana push`, through grafana-client, against a mock of Grafana on loopback."""

import json
import socket
from importlib.util import find_spec

import pytest
from typer.testing import CliRunner

from claimwatch.cli.main import app
from claimwatch.dashboards.grafana.provisioning import DASHBOARDS
from claimwatch.errors import UserError
from tests.dashboards.grafana.mock import TOKEN, Grafana
from tests.invented import post, put
from tests.required import require

require(find_spec("grafana_client"), 'These tests need the extra: pip install ".[grafana]"')


@pytest.fixture
def grafana(monkeypatch):
    with Grafana() as server:
        for name, value in {
            "URL": server.url,
            "TOKEN": TOKEN,
            "CLICKHOUSE_URL": "https://store.invalid:8443/sql",
            "CLICKHOUSE_PASSWORD": server.clickhouse_password,
        }.items():
            monkeypatch.setenv(f"CLAIMWATCH_GRAFANA_{name}", value)
        yield server
        server.shutdown()


def command(*arguments):
    return CliRunner().invoke(app, ["grafana", "push", *arguments], catch_exceptions=False)


@pytest.fixture
def push(grafana):
    return lambda: [json.loads(line)["outcome"] for line in command("--json").stdout.splitlines()]


@pytest.fixture
def refusal(grafana):
    def run(*arguments):
        with pytest.raises(UserError) as error:
            command(*arguments)
        message = str(error.value)
        assert "glsa_" not in message
        assert "secret" not in message
        return message

    return run


def test_a_push_installs_everything_and_a_second_one_writes_nothing(cli, push, grafana):
    assert cli("grafana", "push").stdout.count("created") == 6
    for board in DASHBOARDS:
        assert board.items() <= grafana.boards[board["uid"]]["dashboard"].items()
    assert grafana.sources["claimwatch"]["jsonData"] == {
        "protocol": "http",
        "secure": True,
        "host": "store.invalid",
        "port": 8443,
        "path": "sql",
        "username": "grafana",
        "defaultDatabase": "claimwatch",
    }
    assert grafana.rules["claimwatch-episode"]["provenance"] == ""
    grafana.writes.clear()
    assert push() == ["unchanged"] * 6
    assert grafana.writes == []


def test_a_push_mends_what_differs_and_keeps_the_choices_of_the_team(push, grafana, monkeypatch):
    push()
    grafana.clickhouse_password = "new-secret"
    monkeypatch.setenv("CLAIMWATCH_GRAFANA_CLICKHOUSE_PASSWORD", "new-secret")
    grafana.sources["claimwatch"]["jsonData"]["tlsAuthWithCACert"] = True
    grafana.folders["theirs"] = {}
    spike = grafana.boards["claimwatch-spike"]
    spike["meta"]["folderUid"] = "theirs"
    spike["dashboard"]["panels"][0]["timeShift"] = "1d"
    rule = grafana.rules["claimwatch-episode"]
    rule |= {"isPaused": True, "notification_settings": {"receiver": "desk"}}
    rule["data"][0]["model"]["rawSql"] = "SELECT 1"

    assert push() == ["unchanged", "updated", "unchanged", "updated", "unchanged", "updated"]
    assert grafana.sources["claimwatch"]["jsonData"]["tlsAuthWithCACert"]
    assert grafana.boards["claimwatch-spike"]["meta"]["folderUid"] == "theirs"
    rule = grafana.rules["claimwatch-episode"]
    assert (rule["isPaused"], rule["notification_settings"]) == (True, {"receiver": "desk"})
    assert push() == ["unchanged"] * 6


def test_a_push_that_failed_part_way_is_finished_by_the_next(push, refusal, grafana):
    grafana.faults = {"POST /dashboards": (500, {"message": "database is locked"})}
    assert "database is locked" in refusal()
    grafana.faults = {}
    assert push() == ["unchanged"] * 2 + ["created"] * 4


def test_a_data_source_that_does_not_work_gets_no_alert_rule(refusal, grafana):
    grafana.clickhouse_password = "another"
    assert "Grafana cannot read ClickHouse: code: 516" in refusal()
    assert not grafana.rules


def test_a_missing_plugin_is_named_before_anything_is_written(refusal, grafana):
    grafana.plugins.pop()
    assert "grafana cli plugins install grafana-clickhouse-datasource" in refusal()
    assert grafana.writes == []


@pytest.mark.parametrize(
    ("request_line", "reply", "message"),
    [
        ("GET", (200, "<html>Sign in</html>"), "does not answer as Grafana does"),
        ("GET", (404, "<html>Not found</html>"), "does not answer as Grafana does"),
        ("POST", (403, {"message": "Access denied"}), "Admin role"),
        ("POST", (302, ""), "redirects"),
    ],
)
def test_a_wrong_answer_is_one_clear_error(refusal, grafana, request_line, reply, message):
    grafana.faults = {request_line: reply}
    assert message in refusal()


def test_a_grafana_that_is_down_is_one_clear_error(refusal):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert f"Cannot reach Grafana at {url}" in refusal("--url", url)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TOKEN", "glsa_wrong"),
        ("TOKEN", "glsa_two\nlines"),
        ("URL", ""),
        ("CLICKHOUSE_URL", "http://grafana:secret@store.invalid"),
        ("CLICKHOUSE_URL", "store:8123"),
        ("CLICKHOUSE_PASSWORD", ""),
    ],
)
def test_a_bad_setting_is_named_and_no_secret_is_shown(refusal, grafana, monkeypatch, name, value):
    monkeypatch.setenv(f"CLAIMWATCH_GRAFANA_{name}", value)
    assert f"CLAIMWATCH_GRAFANA_{name}" in refusal()
    assert grafana.writes == []


def test_the_store_works_beside_the_urllib3_that_grafana_client_brings(cli, store):
    put(store, [post()])
    assert cli("daily", "--json").lines[0]["posts"] == 1  # over HTTP, to this process
