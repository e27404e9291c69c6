-- Every day from a dataset's first to its last, as 'whole', 'partial' or 'gap'.
-- A gap has no posts. A day is partial if it borders a gap or an end of the data and is silent in
-- the hour that touches it, or if posts usually come round the clock and six hours have none.
CREATE OR REPLACE VIEW days AS
WITH
    active AS (
        SELECT dataset, day, groupUniqArray(toHour(hour)) AS hours
        FROM label_counts FINAL
        WHERE posts > 0
        GROUP BY dataset, day
    ),
    calendar AS (
        SELECT
            dataset,
            median(length(hours)) AS usual_hours,
            min(active.day) + arrayJoin(range(max(active.day) - min(active.day) + 1)) AS date
        FROM active
        GROUP BY dataset
    )
SELECT
    calendar.dataset AS dataset,
    date AS day,
    multiIf(
        empty(hours), 'gap',
        NOT has(hours, 0) AND empty(lagInFrame(hours) OVER neighbours), 'partial',
        NOT has(hours, 23) AND empty(leadInFrame(hours) OVER neighbours), 'partial',
        usual_hours >= 23 AND length(hours) <= 18, 'partial',
        'whole'
    ) AS coverage
FROM calendar
LEFT JOIN active ON calendar.dataset = active.dataset AND calendar.date = active.day
WINDOW neighbours AS (
    PARTITION BY calendar.dataset ORDER BY date ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING
);
