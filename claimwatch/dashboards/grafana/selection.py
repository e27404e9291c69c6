"""The dataset and days that a viewer chose: the controls, their SQL, and what they add up to."""

from claimwatch.dashboards.grafana import panels
from claimwatch.dashboards.grafana.datasource import REFERENCE, Json


def chosen(variable: str) -> str:
    """A variable's value as an SQL string. Anyone can set one in a link, and Grafana's SQL quoting
    leaves backslashes alone, which ClickHouse reads as escapes. Percent-encoding leaves nothing."""
    return f"decodeURLComponent('${{{variable}:percentencode}}')"


DATASET = chosen("dataset")
# Every UTC day that the range touches counts in full, as with --from and --to.
FIRST, LAST = "toDate($__fromTime, 'UTC')", "toDate($__toTime, 'UTC')"
IN_RANGE = f"dataset = {DATASET} AND day BETWEEN {FIRST} AND {LAST}"
TOTALS = f"(SELECT * FROM totals WHERE {IN_RANGE})"
DAILY_TOTALS = f"(SELECT * FROM {TOTALS} WHERE step = 'day')"

DATASETS: Json = {
    "type": "query",
    "name": "dataset",
    "label": "Dataset",
    "datasource": REFERENCE,
    "query": "SELECT DISTINCT dataset FROM totals ORDER BY dataset != 'default', dataset",
    "refresh": 2,  # with the time range, so that a new dataset turns up
}


def choice(name: str, label: str, *values: str) -> Json:
    """The first value is the default."""
    options = [{"text": value, "value": value, "selected": value == values[0]} for value in values]
    return {
        "type": "custom",
        "name": name,
        "label": label,
        "query": ",".join(values),
        "options": options,
        "current": options[0],
        "allowCustomValue": False,
    }


def range_link(dashboard: str, dataset: str) -> str:
    """The address of a dashboard over the times in a table row's From and To."""
    times = "from=${__data.fields.From.numeric}&to=${__data.fields.To.numeric}"
    return f"/d/claimwatch-{dashboard}?{times}&var-dataset=${{{dataset}:percentencode}}"


MODELS = """
    if(length(all_models) > 1, 'MIXED: ', '') || arrayStringConcat(all_models, ', ') AS "Model"
""".strip()

COVERAGE = panels.table(
    "What is counted",
    "Totals cover every UTC day that the range touches, in full. A gap adds nothing and a partial "
    "day only what was collected. Numbers from different models cannot be compared.",
    f"""
WITH (SELECT arraySort(groupUniqArrayArray(models)) FROM {DAILY_TOTALS}) AS all_models
SELECT
    toString(minOrNull(day)) AS "First day",
    toString(maxOrNull(day)) AS "Last day",
    countIf(coverage = 'whole') AS "Whole days",
    countIf(coverage = 'partial') AS "Partial days",
    countIf(coverage = 'gap') AS "Gaps",
    {MODELS}
FROM days WHERE {IN_RANGE}
""",
)

COUNTS = panels.stats(
    "Posts in these days",
    "A post is not scored if it is empty, off topic or not in English.",
    f"""
WITH (SELECT countIf(coverage != 'gap') > 0 FROM days WHERE {IN_RANGE}) AS known
SELECT
    if(known, sum(posts), NULL) AS "Posts",
    if(known, sum(scored), NULL) AS "Scored",
    if(known, sum(contrarian), NULL) AS "Contrarian"
FROM {DAILY_TOTALS}
""",
    panels.COUNT,
)

SHARES = panels.stats(
    "Shares in these days",
    "The model's estimates, errors included. Counts are summed over the days and then divided.",
    f"""
SELECT
    sum(contrarian) / nullIf(sum(scored), 0) AS "Contrarian, of scored",
    if(sum(scored) > 0, sum(contrarian) / sum(posts), NULL) AS "Contrarian, of all",
    sum(hate) / nullIf(sum(hate_scored), 0) AS "Hate"
FROM {DAILY_TOTALS}
""",
    panels.SHARE,
)
