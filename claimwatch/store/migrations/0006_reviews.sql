-- A reviewer's labels for one version of a post. No row holds any of the post itself, and each is
-- read only by joining current_posts, so it goes when its post does. An empty label is unknown.
CREATE TABLE IF NOT EXISTS reviews (
    dataset LowCardinality(String),
    audit LowCardinality(String),  -- empty for a review made with the model's labels in sight
    platform LowCardinality(String),
    key String,
    revision UInt16,
    contrarian Nullable(Bool),
    claim LowCardinality(String),
    stance LowCardinality(String),
    hate Nullable(Bool),
    hate_target LowCardinality(String),
    reviewer LowCardinality(String),
    withdrawn Bool,
    reviewed_at DateTime64(6, 'UTC') DEFAULT now64(6),
    wording_hash UInt64  -- for the queue, which would otherwise have to read every key of the posts
) ENGINE = ReplacingMergeTree(reviewed_at) ORDER BY (dataset, audit, platform, key)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1,
    old_parts_lifetime = 0, min_rows_to_fsync_after_merge = 1;

-- Every post that an audit could have drawn, with what the model then said of it. Tickets are
-- random, so the posts up to any ticket are a simple random sample.
CREATE TABLE IF NOT EXISTS audit_frames (
    audit LowCardinality(String),
    ticket UInt64,
    platform LowCardinality(String),
    key String CODEC(ZSTD),
    revision UInt16,
    flagged Bool,
    wording_hash UInt64
) ENGINE = ReplacingMergeTree ORDER BY (audit, ticket)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1,
    old_parts_lifetime = 0, min_rows_to_fsync_after_merge = 1;

-- Written after its frame, so a draw that was cut short is no audit. A sample only grows.
CREATE TABLE IF NOT EXISTS audits (
    dataset LowCardinality(String),
    id String,
    first Date,
    last Date,
    drawn_at DateTime64(6, 'UTC'),
    models Array(String),
    drawn_from UInt64,
    size UInt64,
    last_ticket UInt64
) ENGINE = ReplacingMergeTree(size) ORDER BY (dataset, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;
