"""The provisioning files, against Grafana's JSON schemas."""

import json
import os
import re
import sys
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft7Validator
from typer.testing import CliRunner

from claimwatch.cli.main import app
from claimwatch.dashboards.grafana.provisioning import DASHBOARDS
from claimwatch.errors import UserError

_BESIDE_THE_CHECKOUT = Path(__file__).parents[4] / "shared/specs/grafana"
SPECS = Path(os.environ.get("CLAIMWATCH_TEST_SPECS") or _BESIDE_THE_CHECKOUT)


def validate(value, spec, definition):
    if not SPECS.is_dir():  # no package has them, so not even CI can be asked to
        pytest.skip("CLAIMWATCH_TEST_SPECS must name grafana-foundation-sdk's JSON schemas.")
    definitions = json.loads((SPECS / f"{spec}.jsonschema.json").read_text())["definitions"]
    schema = {"$ref": f"#/definitions/{definition}", "definitions": definitions}
    Draft7Validator(schema).validate(value)


@pytest.fixture
def files(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAIMWATCH_GRAFANA_CLICKHOUSE_URL", "clickhouse://store")
    monkeypatch.setenv("CLAIMWATCH_GRAFANA_CLICKHOUSE_PASSWORD", "never-on-disk")
    monkeypatch.setenv("CLAIMWATCH_CLICKHOUSE_DATABASE", "ours")
    paths = cli("grafana", "write", tmp_path / "files").stdout.splitlines()
    assert not any("never-on-disk" in Path(path).read_text() for path in paths)
    return {
        path.parent.name: yaml.safe_load(path.read_text())
        for path in map(Path, paths)
        if path.suffix == ".yaml"
    }


@pytest.mark.parametrize("board", DASHBOARDS, ids=lambda board: board["uid"])
def test_a_dashboard_and_its_panels_fit_the_schemas(board):
    validate(board, "dashboard", "Dashboard")
    for panel in board["panels"]:
        validate(panel["options"], panel["type"], "Options")
        if custom := panel["fieldConfig"]["defaults"].get("custom"):
            validate(custom, panel["type"], "FieldConfig")


@pytest.mark.parametrize("board", DASHBOARDS, ids=lambda board: board["uid"])
def test_a_dashboard_has_every_variable_that_it_uses(board):
    used = set(re.findall(r"\$\{(?!__)(\w+)", json.dumps(board)))
    assert used == {variable["name"] for variable in board["templating"]["list"]}


def test_links_lead_to_a_dashboard_and_name_columns_of_their_table():
    panels = [panel for board in DASHBOARDS for panel in board["panels"]]
    linked = [
        (p, link["url"]) for p in panels for link in p["fieldConfig"]["defaults"].get("links", ())
    ]
    assert linked
    for panel, url in linked:
        assert re.match(r"/d/([\w-]+)\?", url)[1] in {board["uid"] for board in DASHBOARDS}
        for name in re.findall(r"__data\.fields\.(\w+)", url):
            assert f'AS "{name}"' in panel["targets"][0]["rawSql"]


def test_the_files_give_the_data_source_and_lead_to_the_dashboards(files):
    (source,) = files["datasources"]["datasources"]
    assert source["jsonData"] == {
        "protocol": "native",
        "secure": False,
        "host": "store",
        "port": 9000,
        "path": "",
        "username": "grafana",
        "defaultDatabase": "ours",
    }
    (provider,) = files["dashboards"]["providers"]
    boards = [json.loads(path.read_text()) for path in Path(provider["options"]["path"]).iterdir()]
    assert {b["uid"]: b for b in boards} == {b["uid"]: b for b in DASHBOARDS}
    panels = [panel for board in boards for panel in board["panels"]]
    assert {panel["datasource"]["uid"] for panel in panels} == {source["uid"]}


def test_the_rule_file_fits_the_schemas(files):
    (group,) = files["alerting"]["groups"]
    (rule,) = group["rules"]
    # The schema is the API's, where each rule carries what a file gives once for its group.
    place = {"folderUID": group["folder"], "ruleGroup": group["name"], "orgID": 1}
    validate(rule | place, "alerting", "Rule")
    validate(rule["data"][1]["model"], "expr", "TypeThreshold")


def test_push_without_the_extra_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "grafana_client", None)
    monkeypatch.delitem(sys.modules, "claimwatch.dashboards.grafana.push", raising=False)
    with pytest.raises(UserError, match=re.escape('pip install ".[grafana]"')):
        CliRunner().invoke(app, ["grafana", "push"], catch_exceptions=False)
