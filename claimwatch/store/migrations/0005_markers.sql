-- How far each of Kafka's partitions has brought a stretch of coverage. The slowest one decides.
CREATE TABLE IF NOT EXISTS markers (
    dataset LowCardinality(String),
    source LowCardinality(String),
    complete Bool,
    start DateTime64(3, 'UTC'),
    end DateTime64(3, 'UTC'),
    partition UInt64,
    partitions UInt64
) ENGINE = ReplacingMergeTree(end) ORDER BY (dataset, start, source, complete, partitions, partition)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;
