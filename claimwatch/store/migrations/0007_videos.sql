-- One row a video, segments and all, so that storing it again replaces the whole of it at once.
-- No statistic on posts reads this table.
CREATE TABLE IF NOT EXISTS videos (
    dataset LowCardinality(String),
    id String,  -- a digest of the file
    name String,
    seconds Float64,
    transcript LowCardinality(String),
    model LowCardinality(String),
    stance_model LowCardinality(String),
    notes Array(String),
    segments Nested(
        start Float64,
        end Float64,
        text String,
        stance Nullable(String),
        p_support Nullable(Float64),
        p_neutral Nullable(Float64),
        p_oppose Nullable(Float64),
        p_contrarian Nullable(Float64),
        contrarian Nullable(Bool),
        claim Nullable(String),
        hate Nullable(Bool),
        hate_target Nullable(String),
        not_scored Nullable(String),
        thumbnail Nullable(String)
    ),
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6)
) ENGINE = ReplacingMergeTree(stored_at) ORDER BY (dataset, id)
SETTINGS index_granularity = 1, fsync_after_insert = 1, fsync_part_directory = 1;
