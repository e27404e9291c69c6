-- Every hour that a coverage record touches. `share` is the part of it in which the dataset's least
-- connected network was connected. A network counts from its first connection until a week after
-- its last, so that one feed going on does not hide another's outage.
-- `lossy`: posts are known to be missing. `forgotten`: they were removed for their age.
CREATE OR REPLACE VIEW recorded_hours AS
WITH
    pieces AS (
        SELECT
            dataset, source, complete, splitByChar(':', source)[1] AS network,
            toUnixTimestamp64Milli(start) AS opened,
            greatest(toUnixTimestamp64Milli(end), opened + 1) AS closed,
            arrayJoin(range(intDiv(opened, 3600000), intDiv(closed - 1, 3600000) + 1)) AS number
        FROM coverage FINAL
    ),
    networks AS (
        SELECT dataset, groupArray((first, last + 7 * 24)) AS spans, max(latest) AS read_until
        FROM (
            SELECT dataset, min(number) AS first, max(number) AS last, max(closed) AS latest
            FROM pieces WHERE complete GROUP BY dataset, network
        )
        GROUP BY dataset
    ),
    by_network AS (
        SELECT
            dataset, number,
            intervalLengthSumIf(
                greatest(opened, number * 3600000), least(closed, (number + 1) * 3600000), complete
            ) / 3600000 AS part,
            max(NOT complete) AS lost,
            max(source = 'forgotten') AS aged
        FROM pieces GROUP BY dataset, network, number
    )
SELECT
    dataset,
    toDateTime(number * 3600, 'UTC') AS hour,
    max(aged) AS forgotten,
    max(lost) AS lossy,
    max(part) > 0 AND NOT forgotten AS connected,
    if(
        connected AND countIf(part > 0) >= arrayCount(s -> number BETWEEN s.1 AND s.2, any(spans)),
        minIf(part, part > 0),
        0
    ) AS share,
    (number + 1) * 3600000 > any(read_until) AS unfinished
FROM by_network LEFT JOIN networks USING dataset
GROUP BY dataset, number;

-- Every day from a dataset's first to its last, as 'whole', 'partial' or 'gap'.
-- A day on which a feed was connected is whole if it is over and 99% covered, posts or no posts.
-- In the week after a connection no other day is whole: a feed's posts are stored before its coverage.
-- Any other day is judged as an archive's. A gap has no posts. A day is partial if it borders a gap
-- or an end of the data and is silent in the hour that touches it, or if posts usually come round
-- the clock and six hours have none. Either kind is partial if it is known to have lost posts.
CREATE OR REPLACE VIEW judged_days AS
WITH
    known AS (
        SELECT
            dataset, day,
            groupUniqArrayIf(toHour(hour), has_posts) AS hours,
            max(is_connected) AS connected,
            sum(covered) >= 0.99 * 24 AND NOT max(is_connected AND is_unfinished) AS throughout,
            max(is_lossy) AS lossy
        FROM (
            SELECT
                dataset, day, hour, true AS has_posts,
                false AS is_connected, 0. AS covered, false AS is_unfinished, false AS is_lossy
            FROM label_counts FINAL WHERE posts > 0 GROUP BY dataset, day, hour
            UNION ALL
            SELECT dataset, toDate(hour), hour, false, connected, share, unfinished, lossy
            FROM recorded_hours
        )
        GROUP BY dataset, day
        HAVING connected OR notEmpty(hours)
    ),
    calendar AS (
        SELECT
            dataset,
            medianIf(length(hours), notEmpty(hours)) AS usual_hours,
            groupArrayInsertAt((hours, connected, throughout, lossy), toUInt32(day - first)) AS run,
            any(first) AS first_day
        FROM (SELECT *, min(day) OVER (PARTITION BY dataset) AS first FROM known)
        GROUP BY dataset
    ),
    after_connections AS (
        SELECT dataset, toDate(subtractMilliseconds(end, 1)) + arrayJoin(range(1, 8))
        FROM coverage FINAL WHERE complete
    )
SELECT
    dataset,
    day,
    multiIf(
        connected, if(throughout, 'whole', 'partial'),
        empty(hours), 'gap',
        live, 'partial',
        NOT has(hours, 0) AND empty(hours_before), 'partial',
        NOT has(hours, 23) AND empty(hours_after), 'partial',
        usual_hours >= 23 AND length(hours) <= 18, 'partial',
        'whole'
    ) AS before_losses,
    lossy AS day_lossy,
    connected OR (dataset, day) IN (SELECT * FROM after_connections) AS live,
    hours AS hours_with_posts
FROM calendar
ARRAY JOIN
    arrayMap(n -> first_day + n, range(length(run))) AS day,
    run.1 AS hours, run.2 AS connected, run.3 AS throughout, run.4 AS lossy,
    arrayShiftRight(run.1, 1) AS hours_before, arrayShiftLeft(run.1, 1) AS hours_after;

CREATE OR REPLACE VIEW days AS
SELECT dataset, day, if(day_lossy AND before_losses = 'whole', 'partial', before_losses) AS coverage
FROM judged_days;

-- Every hour of those days, by the same rules. In an archive's partial day, an hour with no posts
-- is a gap, and one with posts is whole only between two others of that day that have some.
CREATE OR REPLACE VIEW hours AS
SELECT
    dataset,
    hour,
    multiIf(
        connected, if(share >= 0.99 AND NOT unfinished AND NOT lossy, 'whole', 'partial'),
        NOT has_posts AND (live OR forgotten OR before_losses != 'whole'), 'gap',
        live OR lossy, 'partial',
        before_losses = 'whole' OR hasAll(hours_with_posts, [n - 1, n + 1]), 'whole',
        'partial'
    ) AS coverage
FROM (
    SELECT
        *, arrayJoin(range(24)) AS n, toDateTime(day, 'UTC') + INTERVAL n HOUR AS hour,
        has(hours_with_posts, n) AS has_posts
    FROM judged_days
) AS calendar
LEFT JOIN recorded_hours USING (dataset, hour);
