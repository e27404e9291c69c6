"""The compose files as Compose reads them, against the real command and its settings."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest
import typer

from claimwatch.classifiers.hardware import Hardware
from claimwatch.cli import health
from claimwatch.cli.main import app
from claimwatch.dashboards.grafana import provisioning
from claimwatch.dashboards.grafana.datasource import PLUGIN, datasource
from claimwatch.dashboards.grafana.settings import GrafanaSettings
from claimwatch.ingest.kafka.settings import KafkaSettings
from claimwatch.settings import Settings
from tests.cluster import require_extra
from tests.required import require

ROOT = Path(__file__).parents[2]
GROUPS = (Settings, KafkaSettings, health.HealthSettings, GrafanaSettings)
PLAIN = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}


def run(folder, *command, **variables):
    return subprocess.run(
        command, cwd=folder, env=PLAIN | variables, capture_output=True, text=True, timeout=120
    )


def make(folder, *arguments):
    done = run(folder, "make", "-sf", "deploy/cluster.mk", *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def secrets_in(folder):
    lines = dict(line.split("=") for line in (folder / ".env").read_text().splitlines())
    return {name: value for name, value in lines.items() if name.endswith("PASSWORD")}


@pytest.fixture
def checkout(tmp_path):
    for name in ("docker-compose.yml", "docker-compose.gpu.yml", "Dockerfile"):
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "deploy", tmp_path / "deploy")
    make(tmp_path, ".env")
    return tmp_path


@pytest.fixture
def config(checkout):
    require(shutil.which("docker-compose"), "These tests need docker-compose on the PATH.")
    arguments = ("--profile", "*", "config", "--format", "json")
    return lambda *files, **env: run(checkout, "docker-compose", *files, *arguments, **env)


@pytest.fixture
def services(config):
    done = config()
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


def commands_of(service):
    if not service.get("entrypoint"):
        return [service["command"]]
    lines = service["command"][0].splitlines()
    return [shlex.split(line.partition("claimwatch ")[2]) for line in lines]


def parse(arguments):
    """Check the arguments as the command does, without running it. Returns its variables' names."""
    command = typer.main.get_command(app)
    while hasattr(command, "commands"):
        command, arguments = command.commands[arguments[0]], arguments[1:]
    command.make_context("claimwatch", arguments).close()
    return {parameter.envvar for parameter in command.params}


def set_variables(monkeypatch, service):
    for name, value in service["environment"].items():
        monkeypatch.setenv(name, value)


def test_env_has_random_passwords_is_private_and_is_never_written_again(checkout):
    first = secrets_in(checkout)
    assert len(set(first.values())) == 3
    assert all(re.fullmatch("[0-9a-f]{48}", secret) for secret in first.values())
    assert (checkout / ".env").stat().st_mode & 0o777 == 0o600
    make(checkout, "--always-make", ".env")
    assert secrets_in(checkout) == first


def test_one_target_writes_env_and_starts_the_stack(checkout):
    first = secrets_in(checkout)
    (checkout / ".env").unlink()
    called = make(checkout, "up", "GPU=1", "COMPOSE=echo")
    assert "-f docker-compose.yml -f docker-compose.gpu.yml up --build" in called
    assert not set(secrets_in(checkout).values()) & set(first.values())


def test_no_password_has_a_default(checkout, config):
    for name in secrets_in(checkout):
        done = config(**{name: ""})
        assert done.returncode
        assert name in done.stderr


def test_every_service_is_pinned_watched_and_reachable_only_from_loopback(services):
    images = re.findall(r"FROM (\S+:\S+)", (ROOT / "Dockerfile").read_text())
    for name, service in services.items():
        images += [service["image"]] if "build" not in service else []
        assert {port["host_ip"] for port in service.get("ports", ())} <= {"127.0.0.1"}
        if name not in ("demo", "provisioning"):
            assert service["restart"] == "unless-stopped"
            assert service["healthcheck"]["test"]
    assert len(images) == 5
    assert re.findall(r"^USER (.+)", (ROOT / "Dockerfile").read_text(), re.M) == ["10001"]
    assert all(re.search(r":\d+\.\d+\.\d+", image) for image in images)


def test_workers_can_be_scaled(services, config):
    assert not {"ports", "container_name", "hostname"} & services["worker"].keys()
    assert json.loads(config(WORKERS="3").stdout)["services"]["worker"]["scale"] == 3


def test_each_command_and_variable_is_one_that_claimwatch_has(services, monkeypatch, tmp_path):
    settings = {
        f"{group.model_config['env_prefix']}{name}".upper()
        for group in GROUPS
        for name in group.model_fields
    }
    ours = {name: service for name, service in services.items() if "build" in service}
    assert ours.keys() == {"worker", "analytics", "feed", "page", "demo", "provisioning"}
    for name, service in ours.items():
        with monkeypatch.context() as patch:
            set_variables(patch, service)
            known = set(settings)
            for arguments in commands_of(service):
                known |= parse([word.replace("/tmp", str(tmp_path)) for word in arguments])
            given = {name for name, value in service["environment"].items() if value}
            assert given <= known, name


def test_the_roles_are_given_the_addresses_and_the_user_that_the_servers_have(
    services, monkeypatch
):
    set_variables(monkeypatch, services["worker"])
    settings, server = Settings(), services["clickhouse"]["environment"]
    assert settings.clickhouse_url == "http://clickhouse:8123"
    assert settings.clickhouse_user == server["CLICKHOUSE_USER"]
    assert settings.clickhouse_password.get_secret_value() == server["CLICKHOUSE_PASSWORD"]
    listeners = services["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]
    assert f"INSIDE://{KafkaSettings().brokers}" in listeners.split(",")


def test_grafana_is_given_its_files_its_plugin_and_the_read_only_user(
    services, monkeypatch, tmp_path
):
    set_variables(monkeypatch, services["provisioning"])
    source = datasource(GrafanaSettings(), Settings().clickhouse_database)
    written = provisioning.write(tmp_path / "provisioning", source)
    paths = {f"/{path.relative_to(tmp_path)}" for path in written}
    grafana = services["grafana"]["environment"]
    assert grafana["GF_PATHS_PROVISIONING"] == services["provisioning"]["command"][-1]
    assert grafana["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"] in paths
    assert grafana["GF_PLUGINS_PREINSTALL_SYNC"].startswith(f"{PLUGIN}@")

    users = ElementTree.parse(ROOT / "deploy/clickhouse/grafana-user.xml")
    user = users.find(f"users/{source['jsonData']['username']}")
    password = user.find("password").get("from_env")
    assert f'"${password}"' in written[0].read_text()
    assert grafana[password] == services["clickhouse"]["environment"][password]
    database = services["worker"]["environment"]["CLAIMWATCH_CLICKHOUSE_DATABASE"]
    assert source["jsonData"]["defaultDatabase"] == database
    assert all(Path(v["source"]).is_file() for v in services["clickhouse"]["volumes"][1:])


def test_the_health_check_follows_the_health_of_a_role(services, capsys, tmp_path):
    require_extra()
    _, _, *script = services["worker"]["healthcheck"]["test"]
    with health.role("worker") as vitals:
        port = re.search(r":(\d+)/health", capsys.readouterr().err)[1]
        assert run(tmp_path, sys.executable, *script, CLAIMWATCH_HEALTH_PORT=port).returncode == 1
        vitals.report("start", None)
        assert run(tmp_path, sys.executable, *script, CLAIMWATCH_HEALTH_PORT=port).returncode == 0


def test_the_gpu_override_gives_workers_a_device_and_the_chosen_model(config, monkeypatch):
    files = ("-f", "docker-compose.yml", "-f", "docker-compose.gpu.yml")
    worker = json.loads(config(*files, CLAIMWATCH_MODEL="/models/ours").stdout)["services"][
        "worker"
    ]
    set_variables(monkeypatch, worker)
    assert Hardware().device == "gpu"
    assert worker["deploy"]["resources"]["reservations"]["devices"][0]["driver"] == "nvidia"
    assert worker["environment"]["CLAIMWATCH_MODEL"] == "/models/ours"
    assert "CLAIMWATCH_MODEL" in parse(worker["command"])
    assert [volume["target"] for volume in worker["volumes"]] == ["/models"]


def test_the_images_install_extras_that_exist():
    """pip only warns of one that does not."""
    files = (ROOT / "Dockerfile").read_text() + (ROOT / "docker-compose.gpu.yml").read_text()
    wanted = ",".join(re.findall(r'EXTRAS(?:=|: ")([\w,]+)', files)).split(",")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert {"cluster"} <= set(wanted) <= project["optional-dependencies"].keys()
