-- Every ten seconds, each running worker and analytics role says how it is doing. Counts cover the
-- `seconds` since its last row, so they can be summed. Nothing is written while the store is down.
CREATE TABLE IF NOT EXISTS heartbeats (
    at DateTime64(3, 'UTC') DEFAULT now64(3),
    role LowCardinality(String),  -- 'worker' or 'analytics'
    instance LowCardinality(String),  -- host and process id
    healthy Bool,
    seconds Float64,
    posts UInt64,  -- handled, whether new or not
    dead_letters UInt64,
    batches UInt64,  -- for analytics, its rounds
    batch_seconds Float64,  -- spent on those batches in all
    lag Nullable(UInt64),  -- messages that wait in this worker's partitions
    newest_post_at Nullable(DateTime64(3, 'UTC'))  -- the latest time of a post that it handled
) ENGINE = MergeTree ORDER BY at
TTL toDateTime(at) + INTERVAL 30 DAY;
