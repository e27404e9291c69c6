"""The Pipeline health dashboard, from the heartbeats that the roles write every ten seconds."""

from claimwatch.dashboards.grafana import panels
from claimwatch.dashboards.grafana.datasource import Json
from claimwatch.dashboards.grafana.panels import COUNT

_LATEST = "(SELECT * FROM heartbeats WHERE {} ORDER BY at DESC LIMIT 1 BY role, instance)"
_ALIVE = "at > now() - INTERVAL 30 SECOND"


def _interval_of(time: str) -> str:
    return f"toStartOfInterval(toDateTime({time}, 'UTC'), INTERVAL $__interval_s SECOND)"


def _chart(title: str, description: str, unit: str, columns: dict[str, str]) -> Json:
    """Only finished intervals are drawn, and one with no heartbeat is a gap."""
    start, end = _interval_of("$__fromTime"), _interval_of("least($__toTime, now())")
    values = ",\n".join(f'    toNullable({value}) AS "{name}"' for name, value in columns.items())
    sql = f"""
SELECT
    time,
{values}
FROM (
    SELECT
        *,
        {_interval_of("at")} AS time,
        role = 'worker' AS worker,
        -- Each instance's last word in the interval, unless it stopped before the others.
        at = max(at) OVER (PARTITION BY time, role, instance)
            AND at > max(at) OVER (PARTITION BY time) - INTERVAL 15 SECOND AS latest
    FROM heartbeats WHERE at >= {start} AND at < {end}
)
GROUP BY time ORDER BY time WITH FILL STEP $__interval_s
"""
    return panels.series(title, description, sql, unit) | {"interval": "1m"}


_NOW = panels.stats(
    "Now",
    "Roles that reported in the last 30 seconds, whatever the range. Lag is in messages.",
    f"""
SELECT
    countIf(role = 'worker' AND healthy) AS "Healthy workers",
    countIf(role = 'analytics' AND healthy) AS "Healthy analytics",
    countIf(NOT healthy) AS "Unhealthy",
    sum(lag) AS "Lag"
FROM {_LATEST.format(_ALIVE)}
""",
    COUNT,
)
_UNCOUNTED = panels.stats(
    "Waiting for analytics",
    "Days with posts that the other dashboards do not count yet. Each round should clear them.",
    'SELECT uniqExact(dataset, day) AS "Days" FROM changes FINAL WHERE state < 3',
    COUNT,
)
_RATE = _chart(
    "Posts a second",
    "Over all workers, repeats included.",
    "short",
    {"Posts": "sumIfOrNull(posts, worker) / $__interval_s"},
)
_LAG = _chart(
    "Lag",
    "Messages that wait in Kafka. Unknown while no worker reports.",
    COUNT,
    {"Messages": "sumIf(lag, latest)"},
)
_BATCH_TIME = _chart(
    "Batch time",
    "The mean time to label and store a batch, and of a round of analytics.",
    "s",
    {
        name: f"sumIf(batch_seconds, {role}) / nullIf(sumIf(batches, {role}), 0)"
        for name, role in (("Worker batch", "worker"), ("Analytics round", "NOT worker"))
    },
)
_AGE = _chart(
    "Age of the newest post",
    "Seconds for a live feed, and years while an archive is replayed.",
    "s",
    {"Age": "min(if(latest, dateDiff('second', newest_post_at, at), NULL))"},
)
_DEAD_LETTERS = _chart(
    "Dead letters",
    "Messages that could never be stored. `claimwatch dead-letters list` shows them.",
    COUNT,
    {"Messages": "sumIfOrNull(dead_letters, worker)"},
)
_INSTANCES = panels.table(
    "Instances",
    "Each process that reported in the range, as it was last heard.",
    f"""
SELECT
    role AS "Role",
    instance AS "Instance",
    multiIf(NOT ({_ALIVE}), 'silent', healthy, 'healthy', 'unhealthy') AS "State",
    at AS "Last heard",
    lag AS "Lag"
FROM {_LATEST.format("$__timeFilter(at)")}
ORDER BY at DESC LIMIT 100
""",
)

DASHBOARD = panels.dashboard(
    "pipeline",
    "Pipeline health",
    [
        (4, [_NOW, _UNCOUNTED]),
        (8, [_RATE, _LAG]),
        (8, [_BATCH_TIME, _AGE, _DEAD_LETTERS]),
        (8, [_INSTANCES]),
    ],
    time={"from": "now-3h", "to": "now"},
    refresh="30s",
)
