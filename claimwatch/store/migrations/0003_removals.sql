-- Kept apart from posts, so that loading an old file again cannot bring a post back.
CREATE TABLE IF NOT EXISTS removals (
    platform LowCardinality(String),
    kind LowCardinality(String),
    target String,
    removed_at DateTime('UTC') DEFAULT now()
) ENGINE = ReplacingMergeTree ORDER BY (platform, kind, target)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- Removals that a network announces for all its posts, most of which were never stored. They wait
-- here in case the post is still on its way, and a purge drops them after that.
CREATE TABLE IF NOT EXISTS notices (
    platform LowCardinality(String),
    kind LowCardinality(String),
    target String CODEC(ZSTD),
    removed_at DateTime('UTC') DEFAULT now()
) ENGINE = ReplacingMergeTree ORDER BY (platform, kind, target)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 512;

-- The post that each edit's id belongs to, since `posts` keeps only the latest.
CREATE TABLE IF NOT EXISTS edits (
    platform LowCardinality(String),
    id String,
    key String
) ENGINE = ReplacingMergeTree ORDER BY (platform, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- Each purge that ran to its end.
CREATE TABLE IF NOT EXISTS purges (
    started_at DateTime('UTC')
) ENGINE = MergeTree ORDER BY started_at
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;
