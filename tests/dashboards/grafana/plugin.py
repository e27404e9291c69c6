"""What Grafana and its ClickHouse plugin do to a query before the engine sees it."""

import re
from datetime import datetime
from urllib.parse import quote

from claimwatch.dashboards.grafana.episodes import ANNOTATIONS, RULE
from claimwatch.dashboards.grafana.provisioning import DASHBOARDS
from claimwatch.dashboards.grafana.selection import DATASETS

QUERIES = {
    **{
        panel["title"]: panel["targets"][0]["rawSql"]
        for board in DASHBOARDS
        for panel in board["panels"]
    },
    **{
        mark["name"]: mark["target"]["rawSql"]
        for board in DASHBOARDS
        for mark in board["annotations"]["list"]
        if mark is not ANNOTATIONS
    },
    "datasets variable": DATASETS["query"],
    "annotations": ANNOTATIONS["target"]["rawSql"],
    "rule": RULE["data"][0]["model"]["rawSql"],
}
DEFAULTS = {"dataset": "default"} | {
    variable["name"]: variable["current"]["value"]
    for board in DASHBOARDS
    for variable in board["templating"]["list"]
    if "current" in variable
}


def expand(sql, start, end, **variables):
    """Variables first, in the browser, and then macros, in the plugin's server."""
    start, end = (
        f"toDateTime({datetime.fromisoformat(f'{time}Z').timestamp():.0f})" for time in (start, end)
    )
    values = DEFAULTS | variables
    sql = re.sub(r"\$\{(\w+):percentencode\}", lambda name: quote(values[name[1]], safe=""), sql)
    sql = re.sub(r"\$__timeFilter\((\w+)\)", rf"\1 >= {start} AND \1 <= {end}", sql)
    for macro, text in (("fromTime", start), ("toTime", end), ("interval_s", "60")):
        sql = re.sub(rf"\$__{macro}\b(?!\()", text, sql)
    assert not re.search(r"\$[\w{]|\[\[", sql)  # nothing else looks like a variable or a macro
    return sql
