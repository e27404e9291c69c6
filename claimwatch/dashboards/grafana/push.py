"""Install everything in a running Grafana through its HTTP API, writing only what differs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, Literal

from grafana_client import GrafanaApi
from grafana_client.client import GrafanaException
from niquests import RequestException, TooManyRedirects

from claimwatch.dashboards.grafana.datasource import PLUGIN, UID, Json
from claimwatch.dashboards.grafana.episodes import RULE
from claimwatch.dashboards.grafana.provisioning import DASHBOARDS, FOLDER
from claimwatch.errors import UserError

_TIMEOUT_SECONDS = 60

Outcome = Literal["created", "updated", "unchanged"]


@dataclass(frozen=True)
class Pushed:
    kind: str
    uid: str
    outcome: Outcome


def push(url: str, token: str, datasource: Json, password: str) -> Iterator[Pushed]:
    """Yield each part once it is in place. A push that fails part way is safe to run again."""
    url = url.rstrip("/") + "/"  # the client adds "api" straight after it
    grafana: Any = GrafanaApi.from_url(url, token, timeout=_TIMEOUT_SECONDS)
    grafana.client.s.max_redirects = 0  # a redirect turns a write into a read that succeeds
    # Or the check of a new password would use the old one, which stays cached for five seconds.
    grafana.client.s.headers["X-Grafana-NoCache"] = "true"
    try:
        _require_plugin(grafana, url)
        yield Pushed("folder", FOLDER, _folder(grafana))
        yield Pushed("data source", UID, _datasource(grafana, datasource, password))
        # Before the rule exists, since a rule that cannot run notifies the team.
        if fault := _connection_fault(grafana):
            raise UserError(
                f"Grafana cannot read ClickHouse: {fault}. Check that the database exists, "
                "and CLAIMWATCH_GRAFANA_CLICKHOUSE_URL, _USER and _PASSWORD."
            )
        for board in DASHBOARDS:
            yield Pushed("dashboard", board["uid"], _dashboard(grafana, board))
        yield Pushed("alert rule", RULE["uid"], _rule(grafana))
    except TooManyRedirects:
        raise UserError(f"{url} redirects. Give Grafana's own address.") from None
    except RequestException as error:
        raise UserError(f"Cannot reach Grafana at {url}: {error}") from None
    except GrafanaException as error:
        refused = error.status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
        cure = " CLAIMWATCH_GRAFANA_TOKEN needs a service account with the Admin role."
        raise UserError(f"Grafana at {url} failed: {error!s:.300}.{cure * refused}") from None
    finally:
        grafana.client.s.close()


def _require_plugin(grafana: Any, url: str) -> None:
    plugins = _found(grafana.plugin.list)
    if not isinstance(plugins, list):
        raise UserError(f"{url} does not answer as Grafana does. Check CLAIMWATCH_GRAFANA_URL.")
    if not any(plugin["id"] == PLUGIN for plugin in plugins):
        raise UserError(
            "This Grafana has no ClickHouse plugin. Add it under Administration > Plugins, "
            f"or with `grafana cli plugins install {PLUGIN}` and a restart."
        )


def _folder(grafana: Any) -> Outcome:
    if _found(grafana.folder.get_folder, FOLDER):
        return "unchanged"
    grafana.folder.create_folder(FOLDER, uid=FOLDER)
    return "created"


def _datasource(grafana: Any, wanted: Json, password: str) -> Outcome:
    secret = {"secureJsonData": {"password": password}}
    held = _found(grafana.datasource.get_datasource_by_uid, UID)
    if not held:
        grafana.datasource.create_datasource(wanted | secret)
        return "created"
    # Grafana never gives a password back, so one that works is taken to be the right one.
    if _holds(held, wanted) and not _connection_fault(grafana):
        return "unchanged"
    options = {"jsonData": held["jsonData"] | wanted["jsonData"]}  # keeps a team's TLS settings
    grafana.datasource.update_datasource_by_uid(UID, held | wanted | options | secret)
    return "updated"


def _connection_fault(grafana: Any) -> str | None:
    try:
        grafana.datasource.health(UID)
    except GrafanaException as error:
        if error.status_code != HTTPStatus.BAD_REQUEST or not isinstance(error.response, dict):
            raise
        return str(error.response.get("message"))
    return None


def _dashboard(grafana: Any, wanted: Json) -> Outcome:
    held = _found(grafana.dashboard.get_dashboard, wanted["uid"])
    if held and wanted.items() <= held["dashboard"].items():  # Grafana adds an id and a version
        return "unchanged"
    folder = held["meta"].get("folderUid", "") if held else FOLDER  # a team may have moved it
    grafana.dashboard.update_dashboard(
        {"dashboard": wanted, "folderUid": folder, "overwrite": True}
    )
    return "updated" if held else "created"


def _rule(grafana: Any) -> Outcome:
    """With no provenance, the team can pause the rule or pick its contact point. Both are kept."""
    rules = grafana.alertingprovisioning
    held = _found(rules.get_alertrule, RULE["uid"])
    if not held:
        place = {"folderUID": FOLDER, "ruleGroup": FOLDER, "orgID": 1}  # the token's org overrides
        rules.create_alertrule(RULE | place, disable_provenance=True)
        return "created"
    if _holds(held, RULE):
        return "unchanged"
    rules.update_alertrule(RULE["uid"], held | RULE, disable_provenance=True)
    return "updated"


def _found(get: Callable[..., Any], *uid: str) -> Any:
    try:
        return get(*uid)
    except GrafanaException as error:
        if error.status_code != HTTPStatus.NOT_FOUND:
            raise
        return None


def _holds(held: object, wanted: object) -> bool:
    """Equal, but for keys that were added at any depth: Grafana fills in its defaults."""
    if isinstance(held, dict) and isinstance(wanted, dict):
        return all(_holds(held.get(key), value) for key, value in wanted.items())
    if isinstance(held, list) and isinstance(wanted, list):
        return len(held) == len(wanted) and all(map(_holds, held, wanted))
    return held == wanted
