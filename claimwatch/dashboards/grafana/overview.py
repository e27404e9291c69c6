"""The Overview dashboard: volume, contrarian share, claims, hate and stance over time."""

from collections.abc import Mapping

from claimwatch.classifiers.taxonomy import CLAIMS, HATE_TARGETS, STANCES
from claimwatch.dashboards.grafana import episodes, panels, selection
from claimwatch.dashboards.grafana.datasource import target
from claimwatch.dashboards.grafana.panels import COUNT, SHARE
from claimwatch.dashboards.grafana.selection import DAILY_TOTALS, IN_RANGE, TOTALS, chosen

_STEP = chosen("step")
_SIDES = [stance for stance in STANCES if stance != "off_topic"]
_ON_TOPIC = " + ".join(f"stances['{stance}']" for stance in _SIDES)


def _over_time(columns: Mapping[str, str]) -> str:
    """A row for every day or hour, so that Grafana cannot draw a line across one that is missing.

    A step with no posts is a known zero unless it is a gap.
    """
    values = ",\n".join(
        f"    if(coverage = 'gap', NULL, {value}) AS \"{name}\"" for name, value in columns.items()
    )
    return f"""
SELECT
    time,
{values}
FROM (
    SELECT toDateTime(day, 'UTC') AS time, coverage FROM days WHERE {_STEP} = 'day' AND {IN_RANGE}
    UNION ALL
    SELECT hour, coverage FROM (SELECT *, toDate(hour) AS day FROM hours)
    WHERE {_STEP} = 'hour' AND {IN_RANGE}
) AS steps
LEFT JOIN (SELECT * FROM {TOTALS} WHERE step = {_STEP}) AS counted ON time = start
ORDER BY time
"""


_VOLUME = panels.series(
    "Volume",
    "Blank where nothing was collected. A partly covered step cannot be compared with a whole one.",
    _over_time(
        {
            "Posts": "if(coverage = 'whole', posts, NULL)",
            "Posts, partly covered": "if(coverage = 'whole', NULL, posts)",
        }
    ),
    COUNT,
    stacked=True,
)
_CONTRARIAN = panels.series(
    "Contrarian share",
    "The model's estimate, errors included. A step with few posts swings widely by chance.",
    _over_time({"Of scored posts": "contrarian_share", "Of all posts": "contrarian_share_of_all"}),
    SHARE,
)
_CLAIMS = panels.series(
    "Claims",
    "Each claim's share of scored posts. Together they make the contrarian share.",
    _over_time(
        {f"{code} {name}": f"claims['{code}'] / nullIf(scored, 0)" for code, name in CLAIMS.items()}
    ),
    SHARE,
    stacked=True,
)
_HATE = panels.series(
    "Hate",
    "Hateful posts by target, as a share of the posts that were checked for hate.",
    _over_time({kind: f"hate_targets['{kind}'] / nullIf(hate_scored, 0)" for kind in HATE_TARGETS}),
    SHARE,
    stacked=True,
)
_STANCE = panels.series(
    "Stance",
    "Stance on climate action, as a share of the posts that are on topic.",
    _over_time({kind: f"stances['{kind}'] / nullIf({_ON_TOPIC}, 0)" for kind in _SIDES}),
    SHARE,
    stacked=True,
)
_MODELS = panels.table(
    "Models",
    "Where the model changes, a step in any share may be the model's and not the posts'.",
    f"""
SELECT
    arrayJoin(models) AS "Model",
    toString(min(day)) AS "First day",
    toString(max(day)) AS "Last day"
FROM {DAILY_TOTALS}
GROUP BY "Model" ORDER BY "First day", "Model"
""",
)
_MODEL_CHANGES = episodes.ANNOTATIONS | {
    "name": "Model changes",
    "iconColor": "purple",
    "target": target(f"""
SELECT
    start AS time,
    encodeXMLComponent('Labelled by ' || arrayStringConcat(models, ' and ')) AS text
FROM (SELECT start, models, lagInFrame(models) OVER (ORDER BY start) AS earlier FROM {DAILY_TOTALS})
WHERE length(models) > 1 OR (notEmpty(earlier) AND models != earlier) ORDER BY time
"""),
}
_DATASETS = panels.table(
    "Datasets",
    "All that the store holds, whatever the range. Click one to see the whole of it.",
    """
SELECT
    dataset AS "Dataset",
    sum(posts) AS "Posts",
    min(start) AS "From",
    addDays(max(start), 1) - 1 AS "To"
FROM totals WHERE step = 'day'
GROUP BY dataset ORDER BY dataset
""",
    link=("Show all of it", selection.range_link("overview", "__data.fields.Dataset")),
)

DASHBOARD = panels.dashboard(
    "overview",
    "Overview",
    [
        (4, [selection.COVERAGE, _DATASETS]),
        (4, [selection.COUNTS, selection.SHARES]),
        (9, [_VOLUME, _CONTRARIAN]),
        (12, [_CLAIMS]),
        (9, [_HATE, _STANCE]),
        (8, [episodes.TABLE]),
        (5, [_MODELS]),
    ],
    time={"from": "now-30d/d", "to": "now/d"},
    refresh="1m",
    templating={"list": [selection.DATASETS, selection.choice("step", "Step", "day", "hour")]},
    annotations={"list": [episodes.ANNOTATIONS, _MODEL_CHANGES]},
)
