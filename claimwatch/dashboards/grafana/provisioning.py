"""The files from which a Grafana sets itself up at its start."""

import json
from pathlib import Path

from claimwatch.dashboards.grafana import episodes, overview, pipeline, spike
from claimwatch.dashboards.grafana.datasource import Json

DASHBOARDS = (overview.DASHBOARD, spike.DASHBOARD, pipeline.DASHBOARD)
FOLDER = "claimwatch"

# Grafana reads it from its own environment, so no file holds the password.
_PASSWORD = "$CLAIMWATCH_GRAFANA_CLICKHOUSE_PASSWORD"


def write(folder: Path, datasource: Json) -> list[Path]:
    """Grafana must see `folder` at the same path. The YAML files are JSON, which is also YAML."""
    folder = folder.resolve()
    boards = folder / "dashboards" / FOLDER
    # With no folderUid: a rule file cannot name one, and Grafana would make the folder twice.
    provider = {"name": FOLDER, "type": "file", "folder": FOLDER, "options": {"path": str(boards)}}
    group = {"name": FOLDER, "folder": FOLDER, "interval": "1m", "rules": [episodes.RULE]}
    lists: dict[str, Json] = {
        "datasources": {"datasources": [datasource | {"secureJsonData": {"password": _PASSWORD}}]},
        "dashboards": {"providers": [provider]},
        "alerting": {"groups": [group]},
    }
    files = {
        folder / kind / "claimwatch.yaml": {"apiVersion": 1} | content
        for kind, content in lists.items()
    } | {boards / f"{board['uid']}.json": board for board in DASHBOARDS}
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(content, indent=2) + "\n")
    return list(files)
