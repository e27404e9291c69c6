"""Panels and dashboards in Grafana's JSON model."""

from collections.abc import Sequence

from claimwatch.dashboards.grafana.datasource import REFERENCE, Json, target

COUNT, SHARE = "locale", "percentunit"

_TAG = "claimwatch"
_GRID_WIDTH = 24


def stats(title: str, description: str, sql: str, unit: str) -> Json:
    """A tile for each column of one row."""
    options = {
        "reduceOptions": {"calcs": ["last"]},
        "textMode": "value_and_name",
        "graphMode": "none",
        "colorMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "wideLayout": True,
        "showPercentChange": False,
        "percentChangeColorMode": "standard",
    }
    fields: Json = {"unit": unit, "decimals": 1 if unit == SHARE else 0, "noValue": "unknown"}
    return _panel("stat", title, description, sql, options, fields)


def series(title: str, description: str, sql: str, unit: str, *, stacked: bool = False) -> Json:
    """A line, or a layer of stacked bars, for each column. NULL is drawn as a gap."""
    options = {
        "legend": {"showLegend": True, "displayMode": "list", "placement": "bottom", "calcs": []},
        "tooltip": {"mode": "multi", "sort": "desc"},
    }
    style = (
        {"drawStyle": "bars", "barAlignment": 1, "fillOpacity": 80, "stacking": {"mode": "normal"}}
        if stacked
        else {"drawStyle": "line", "showPoints": "always", "pointSize": 3}
    )
    fields = {"unit": unit, "min": 0, "custom": style | {"spanNulls": False}}
    return _panel("timeseries", title, description, sql, options, fields)


def table(title: str, description: str, sql: str, *, link: tuple[str, str] | None = None) -> Json:
    """Cells are plain text. `link` is a title and an address, for every cell of a row."""
    fields: Json = {"noValue": "-", "custom": {"align": "auto", "inspect": True}}
    if link:
        fields["links"] = [_link(*link)]
    return _panel("table", title, description, sql, {"showHeader": True, "frameIndex": 0}, fields)


def dashboard(
    name: str, title: str, rows: Sequence[tuple[int, Sequence[Json]]], **settings: object
) -> Json:
    """Each row is a height and the panels that share its width."""
    panels: list[Json] = []
    top = 0
    for height, row in rows:
        width = _GRID_WIDTH // len(row)
        for column, panel in enumerate(row):
            place = {"x": column * width, "y": top, "w": width, "h": height}
            panels.append(panel | {"id": len(panels) + 1, "gridPos": place})
        top += height
    siblings = {"type": "dashboards", "tags": [_TAG], "includeVars": True, "keepTime": True}
    return {
        "uid": f"claimwatch-{name}",
        "title": title,
        "tags": [_TAG],
        "schemaVersion": 42,
        "timezone": "utc",
        "editable": False,
        "graphTooltip": 1,
        "links": [_link("claimwatch", "") | siblings],
        "templating": {"list": []},
        "annotations": {"list": []},
        "panels": panels,
    } | settings


def _panel(kind: str, title: str, description: str, sql: str, options: Json, fields: Json) -> Json:
    return {
        "type": kind,
        "title": title,
        "description": description,
        "datasource": REFERENCE,
        "targets": [target(sql)],
        "options": options,
        "fieldConfig": {"defaults": fields, "overrides": []},
    }


def _link(title: str, url: str) -> Json:
    return {
        "title": title,
        "url": url,
        "type": "link",
        "icon": "dashboard",
        "tooltip": "",
        "tags": [],
        "asDropdown": False,
        "targetBlank": False,
        "includeVars": False,
        "keepTime": False,
    }
