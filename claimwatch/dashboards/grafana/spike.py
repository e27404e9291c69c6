"""The Spike dashboard: the words, posts and links of the chosen days."""

from typing import get_args

from claimwatch.analytics import spike_query
from claimwatch.analytics.sql import WORDING
from claimwatch.analytics.words import Among, Method
from claimwatch.dashboards.grafana import episodes, panels, selection
from claimwatch.dashboards.grafana.selection import DATASET, FIRST, IN_RANGE, LAST, chosen
from claimwatch.store.rollups import ACCOUNT

_RANGE = f"dataset = {DATASET}, first = {FIRST}, last = {LAST}, method = {chosen('method')}"
_DAYS = f"(SELECT day FROM baseline_days({_RANGE}))"
_SPIKES = spike_query.from_rollup(
    DATASET, FIRST, LAST, _DAYS, chosen("among"), chosen("method"), "50"
)
_POSTS = f"current_posts WHERE {IN_RANGE} AND ({chosen('among')} = 'all' OR contrarian)"

_WORDS = panels.table(
    "Words that rose",
    "As `claimwatch words` ranks them. Empty with no baseline, or no rise beyond chance.",
    f"""
SELECT
    term AS "Term",
    round(log_fold_change, 2) AS "log2 fold change",
    p_value AS "p (corrected)",
    posts AS "Posts",
    accounts AS "Accounts",
    baseline_posts AS "Baseline posts"
FROM ({_SPIKES})
""",
)
_BASELINE = panels.table(
    "Baseline",
    "The days that the words are compared with, and the models of those and of the range.",
    f"""
WITH (
    SELECT arraySort(groupUniqArrayArray(models)) FROM totals
    WHERE dataset = {DATASET} AND (day BETWEEN {FIRST} AND {LAST} OR day IN {_DAYS})
) AS all_models
SELECT
    count() AS "Days", toString(minOrNull(day)) AS "First", toString(maxOrNull(day)) AS "Last",
    {selection.MODELS}
FROM baseline_days({_RANGE})
""",
)
_TOP_POSTS = panels.table(
    "Top posts",
    "The most repeated texts, grouped as in `claimwatch explain`. A claim is the model's label.",
    f"""
SELECT
    argMin(text, counted_at) AS "Text",
    count() AS "Posts",
    uniqExact({ACCOUNT}) AS "Accounts",
    max(likes) AS "Likes",
    nullIf(argMin(claim, counted_at), '0_0') AS "Claim",
    argMin(url, counted_at) AS "First post"
FROM {_POSTS} AND text != ''
GROUP BY {WORDING} ORDER BY "Posts" DESC, "Likes" DESC, "Text" LIMIT 25
""",
)
_TOP_LINKS = panels.table(
    "Top links",
    "The links in most posts. They are shown as text, since they may lead anywhere.",
    f"""
SELECT
    arrayJoin(arrayDistinct(links)) AS "Link",
    count() AS "Posts",
    uniqExact({ACCOUNT}) AS "Accounts"
FROM {_POSTS}
GROUP BY "Link" ORDER BY "Posts" DESC, "Link" LIMIT 25
""",
)

DASHBOARD = panels.dashboard(
    "spike",
    "Spike",
    [
        (4, [selection.COVERAGE, _BASELINE]),
        (4, [selection.COUNTS, selection.SHARES]),
        (14, [_WORDS, _TOP_LINKS]),
        (14, [_TOP_POSTS]),
        (6, [episodes.TABLE]),
    ],
    time={"from": "now-2d/d", "to": "now/d"},
    templating={
        "list": [
            selection.DATASETS,
            selection.choice("among", "Words, posts and links among", *get_args(Among)),
            selection.choice("method", "Baseline", *get_args(Method)),
        ]
    },
)
