-- Counts and shares for every day and every hour that has posts. `step` is 'day' or 'hour'.
CREATE OR REPLACE VIEW totals AS
SELECT
    dataset,
    day,
    step,
    if(step = 'day', toStartOfDay(hour), hour) AS start,
    sum(n) AS posts,
    sumIf(n, not_scored = '') AS scored,
    sumIf(n, claim NOT IN ('', '0_0')) AS contrarian,
    contrarian / nullIf(scored, 0) AS contrarian_share,
    if(scored > 0, contrarian / posts, NULL) AS contrarian_share_of_all,
    sumIf(n, hate_label != '') AS hate_scored,
    sumIf(n, hate_label NOT IN ('', 'none')) AS hate,
    hate / nullIf(hate_scored, 0) AS hate_share,
    sumMapIf(map(claim, n), claim NOT IN ('', '0_0')) AS claims,
    sumMapIf(map(stance, n), stance != '') AS stances,
    sumMapIf(map(hate_label, n), hate_label NOT IN ('', 'none')) AS hate_targets,
    sumMapIf(map(not_scored, n), not_scored != '') AS not_scored_because,
    arraySort(groupUniqArray(model)) AS models
FROM (
    SELECT dataset, day, hour, model, not_scored, claim, stance, hate AS hate_label, posts AS n
    FROM label_counts FINAL
    WHERE posts > 0
)
ARRAY JOIN ['day', 'hour'] AS step
GROUP BY dataset, day, step, start;
