"""The ClickHouse data source, and a query to it."""

from typing import Any

from claimwatch.dashboards.grafana.settings import GrafanaSettings

Json = dict[str, Any]

PLUGIN = "grafana-clickhouse-datasource"
UID = "claimwatch"
REFERENCE = {"type": PLUGIN, "uid": UID}

_NATIVE_PORT = 9000
_TABLE = 1


def datasource(settings: GrafanaSettings, database: str) -> Json:
    """All but the password, which a file and the API each give in their own way."""
    url = settings.clickhouse_url
    return REFERENCE | {
        "name": "claimwatch",
        "access": "proxy",
        "jsonData": {
            "protocol": "native" if url.scheme == "clickhouse" else "http",
            "secure": url.scheme == "https",
            "host": url.host,
            "port": url.port or _NATIVE_PORT,  # an HTTP address always has one
            "path": (url.path or "").strip("/"),
            "username": settings.clickhouse_user,
            "defaultDatabase": database,
        },
    }


def target(sql: str) -> Json:
    """Rows come back as they are. A time series is a table with a time and a column a line."""
    return {
        "refId": "A",
        "datasource": REFERENCE,
        "editorType": "sql",
        "queryType": "table",
        "format": _TABLE,
        "rawSql": sql.strip(),
    }
