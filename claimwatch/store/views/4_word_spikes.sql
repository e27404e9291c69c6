-- The days that a range is compared with. method 'recent': the 28 whole days before it, or failing
-- that all other whole days, or failing that all other days. method 'paper': all other days.
CREATE OR REPLACE VIEW baseline_days AS
SELECT day FROM (
    SELECT
        day,
        multiIf({method:String} = 'paper' OR coverage != 'whole', 3, day < {first:Date}, 1, 2) AS choice,
        rank() OVER (ORDER BY choice) AS preference,
        row_number() OVER (ORDER BY choice, day DESC) AS recency
    FROM days
    WHERE dataset = {dataset:String} AND coverage != 'gap'
        AND day NOT BETWEEN {first:Date} AND {last:Date}
)
WHERE preference = 1 AND (choice != 1 OR recency <= 28);

-- The terms that rose in a range, best first by `score`. docs/analytics.md gives the method.
CREATE OR REPLACE VIEW word_spikes AS
WITH
    counts AS (
        SELECT day, term, posts AS n, accounts AS account_set
        FROM term_counts FINAL
        WHERE dataset = {dataset:String} AND among = {among:String} AND posts > 0
    ),
    in_range AS (SELECT * FROM counts WHERE day BETWEEN {first:Date} AND {last:Date}),
    in_baseline AS (
        SELECT * FROM counts
        WHERE day IN (
            SELECT day FROM baseline_days(
                dataset = {dataset:String}, first = {first:Date}, last = {last:Date},
                method = {method:String}
            )
        )
    ),
    candidates AS (SELECT term FROM in_range WHERE term != '' GROUP BY term HAVING sum(n) >= 3),
    assumeNotNull((SELECT sum(n) FROM in_range WHERE term = '')) AS range_total,
    assumeNotNull((SELECT uniqCombinedMerge(12)(account_set) FROM in_range WHERE term = '')) AS range_accounts,
    assumeNotNull((SELECT sum(n) FROM in_baseline WHERE term = '')) AS baseline_total,
    assumeNotNull((SELECT uniqCombined64(term) FROM in_range WHERE term != '')) AS tests,
    (observed, expected) -> if(observed > 0, 2 * observed * log(observed / expected), 0) AS deviance,
    (posts + baseline_posts) / (range_total + baseline_total) AS pooled_rate,
    deviance(posts, range_total * pooled_rate)
        + deviance(range_total - posts, range_total * (1 - pooled_rate))
        + deviance(baseline_posts, baseline_total * pooled_rate)
        + deviance(baseline_total - baseline_posts, baseline_total * (1 - pooled_rate)) AS g,
    range_total * baseline_posts / baseline_total AS expected_posts,
    -- Each of a term's accounts stands for no more posts than the average account wrote. A flood
    -- raises that average, so unless most accounts use the term, their number is a limit as well.
    range_total / range_accounts AS average_posts,
    if(2 * accounts > range_accounts, average_posts, least(average_posts, toFloat64(accounts))) AS posts_each,
    least(toFloat64(posts), accounts * posts_each) AS credited_posts,
    3 + range_total / 1000 AS noise
SELECT
    term,
    if(
        {method:String} = 'paper',
        log2(posts / range_total / pooled_rate),
        log2((posts + 0.5) / (expected_posts + 0.5))
    ) AS log_fold_change,
    least(1, tests * erfc(sqrt(greatest(g, 0) / 2))) AS p_value,
    posts,
    accounts,
    posts / range_total AS share,
    baseline_posts,
    baseline_posts / baseline_total AS baseline_share,
    if(
        {method:String} = 'paper',
        log_fold_change,
        log2((credited_posts + noise) / (expected_posts + noise))
    ) AS score
FROM (
    SELECT term, sum(n) AS posts, uniqCombinedMerge(12)(account_set) AS accounts
    FROM in_range WHERE term IN candidates GROUP BY term
) AS risen
LEFT JOIN (
    SELECT term, sum(n) AS baseline_posts FROM in_baseline WHERE term IN candidates GROUP BY term
) AS before USING term
WHERE baseline_total > 0 AND posts > expected_posts AND p_value < 0.05
    AND ({method:String} = 'paper' OR credited_posts >= 3);
