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

-- So that a batch of removals finds its posts without reading the table.
ALTER TABLE posts
    ADD INDEX IF NOT EXISTS by_id id TYPE bloom_filter(0.001),
    ADD INDEX IF NOT EXISTS by_original repost_of TYPE bloom_filter(0.001),
    ADD INDEX IF NOT EXISTS by_author lowerUTF8(author) TYPE bloom_filter(0.001),
    ADD INDEX IF NOT EXISTS by_author_id lowerUTF8(author_id) TYPE bloom_filter(0.001);

-- A replaced part holds removed text, and would stay for eight minutes in case its successor had
-- not reached the disk. Syncing the successor makes that wait needless.
ALTER TABLE posts MODIFY SETTING old_parts_lifetime = 0, min_rows_to_fsync_after_merge = 1;
