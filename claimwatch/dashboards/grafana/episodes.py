"""Episodes as annotations, a table and an alert rule. Grafana detects nothing itself."""

from claimwatch.dashboards.grafana import panels
from claimwatch.dashboards.grafana.datasource import REFERENCE, UID, Json, target
from claimwatch.dashboards.grafana.selection import DATASET, FIRST, LAST, range_link

_IN_RANGE = f"""
FROM episodes
WHERE dataset = {DATASET} AND toDate(start) <= {LAST} AND toDate(end - 1) >= {FIRST}
ORDER BY start DESC
"""

ANNOTATIONS: Json = {
    "name": "Episodes",
    "enable": True,
    "iconColor": "orange",
    "datasource": REFERENCE,
    # Grafana shows an annotation's text as HTML.
    "target": target(f"""
SELECT
    start AS time,
    end AS timeEnd,
    encodeXMLComponent(summary || if(note = '', '', ' Note: ' || note)) AS text,
    arrayStringConcat(signals, ',') AS tags
{_IN_RANGE.strip()}
"""),
}

TABLE = panels.table(
    "Episodes",
    "What claimwatch's detector found. The trigger is shown once an analyst has set one.",
    f"""
SELECT
    start AS "From",
    end - 1 AS "To",
    if(is_open, 'open', 'over') AS "State",
    arrayStringConcat(signals, ', ') AS "Signals",
    summary AS "At the peak",
    trigger AS "Trigger"
{_IN_RANGE.strip()}
""",
    link=("Open in Spike", range_link("spike", "dataset")),
)

# Each text column becomes a label, and a changed label is a new alert. So the signals and summary,
# which change while an episode lasts, are left out.
_OPEN = "SELECT dataset, id AS episode, 1 AS open FROM episodes WHERE is_open AND pages"
_EXPRESSION = "__expr__"

# The fields that a provisioning file and the API have in common.
RULE: Json = {
    "uid": "claimwatch-episode",
    "title": "claimwatch episode",
    "condition": "B",
    "data": [
        {
            "refId": "A",
            "datasourceUid": UID,
            "relativeTimeRange": {"from": 600, "to": 0},  # required, and not used
            "model": target(_OPEN),
        },
        {
            "refId": "B",
            "datasourceUid": _EXPRESSION,
            "model": {
                "refId": "B",
                "datasource": {"type": _EXPRESSION, "uid": _EXPRESSION},
                "type": "threshold",
                "expression": "A",
                "conditions": [{"evaluator": {"type": "gt", "params": [0]}}],
            },
        },
    ],
    "for": "0s",
    "noDataState": "OK",  # no rows is no open episode
    "execErrState": "Error",
    "labels": {"source": "claimwatch"},
    # `.Labels` and not `$labels`, which some versions take for a variable of the environment.
    "annotations": {"summary": "Episode {{ .Labels.episode }} is open in {{ .Labels.dataset }}."},
}
