"""The one definition of a word spike, for the commands, the page and Grafana.

docs/analytics.md gives the method. Every argument here is a piece of SQL.
"""

from claimwatch.store.rollups import ACCOUNT, TERM_ID

# Each step reads less than the one before: the range's terms, the baseline of the frequent ones,
# and the text and accounts of those that rose. A step in WITH is a value, so that it runs once.
_SPIKES = """
WITH
    assumeNotNull((
        SELECT (sumIf(n, now), uniqCombinedArrayIf(14)(authors, now), sumIf(n, NOT now))
        FROM ({totals})
    )) AS totals,
    totals.1 AS range_total, totals.2 AS range_accounts, totals.3 AS baseline_total,
    range_total + baseline_total AS both_total,
    (seen, expected) -> if(seen > 0, 2 * seen * log(seen / expected), 0) AS deviance,
    (hits, earlier) -> deviance(hits, range_total * (hits + earlier) / both_total)
        + deviance(earlier, baseline_total * (hits + earlier) / both_total)
        + deviance(range_total - hits, range_total * (1 - (hits + earlier) / both_total))
        + deviance(baseline_total - earlier, baseline_total * (1 - (hits + earlier) / both_total))
        AS g_of,
    (hits, earlier, tests) -> tests * erfc(sqrt(greatest(0, g_of(hits, earlier)) / 2)) AS p_of,
    assumeNotNull((
        SELECT groupArray((id, hits, earlier, p_of(hits, earlier, tests) AS p)) FROM (
            SELECT id, any(hits) AS hits, any(tests) AS tests, sum(n) AS earlier
            FROM (SELECT id, n FROM ({terms}) WHERE NOT now) AS before
            RIGHT JOIN (
                SELECT tests, one.1 AS id, one.2 AS hits FROM (
                    SELECT
                        count() AS tests,
                        groupArrayIf((id, hits), hits >= greatest(3, range_total / 100000)) AS many
                    FROM (SELECT id, sum(n) AS hits FROM ({terms}) WHERE now GROUP BY id)
                    WHERE id != 0 AND hits > 0
                )
                -- The others would not pass even if the baseline lacked them.
                ARRAY JOIN many AS one WHERE p_of(hits, 0, tests) < 0.05
            ) AS frequent USING id
            GROUP BY id
            SETTINGS query_plan_join_swap_table = false
        )
        WHERE hits * baseline_total > earlier * range_total AND p < 0.05
    )) AS risen
SELECT
    term,
    if(
        {method} = 'paper',
        log2(posts / range_total / ((posts + baseline_posts) / both_total)),
        log2((posts + 0.5) / (expected_posts + 0.5))
    ) AS log_fold_change,
    p_value,
    posts,
    accounts,
    posts / range_total AS share,
    baseline_posts,
    baseline_posts / baseline_total AS baseline_share
FROM (
    SELECT
        *,
        range_total * baseline_posts / baseline_total AS expected_posts,
        -- Each of a term's accounts stands for no more posts than the average account wrote. A
        -- flood raises that average, so unless most accounts use the term, their number limits it.
        range_total / range_accounts AS average,
        if(2 * accounts > range_accounts, average, least(average, toFloat64(accounts))) AS each,
        least(toFloat64(posts), accounts * each) AS credited,
        3 + range_total / 1000 AS noise
    FROM (
        SELECT id, any(term) AS term, uniqCombinedArray(14)(authors) AS accounts
        FROM ({terms}) WHERE now AND id IN (SELECT arrayJoin(risen).1) GROUP BY id
    ) AS named
    JOIN (
        SELECT
            (arrayJoin(risen) AS one).1 AS id, one.2 AS posts, one.3 AS baseline_posts,
            one.4 AS p_value
    ) AS tested USING id
)
WHERE {method} = 'paper' OR credited >= 3
ORDER BY
    if({method} = 'paper', log_fold_change, (credited + noise) / (expected_posts + noise)) DESC,
    posts DESC, term
LIMIT {top}
"""
_COUNTED = {
    None: "posts AS n, accounts AS authors",
    True: "reposts AS n, arraySlice(accounts, 1, reposts) AS authors",
    False: "toUInt32(posts - reposts) AS n, arraySlice(accounts, reposts + 1) AS authors",
}


def from_rollup(
    dataset: str,
    first: str,
    last: str,
    baseline: str,
    among: str,
    method: str,
    top: str,
    reposts: bool | None = None,
) -> str:
    """`reposts` is no SQL, but the filter of `Selection`."""
    terms = f"""
        SELECT id, term, {_COUNTED[reposts]}, day BETWEEN {first} AND {last} AS now
        FROM term_counts FINAL
        WHERE dataset = {dataset} AND among = {among} AND (now OR day IN {baseline})
    """
    return _SPIKES.format(terms=terms, totals=f"{terms} AND id = 0", method=method, top=top)


def from_posts(where: str, first: str, last: str, method: str, top: str) -> str:
    """`where` keeps the posts of both the range and the baseline."""
    columns = f"1 AS n, [toUInt32({ACCOUNT})] AS authors, day BETWEEN {first} AND {last} AS now"
    posts = f"(SELECT terms, {columns} FROM current_posts WHERE {where})"
    terms = f"SELECT {TERM_ID} AS id, term, n, authors, now FROM {posts} ARRAY JOIN terms AS term"
    return _SPIKES.format(terms=terms, totals=f"SELECT * FROM {posts}", method=method, top=top)
