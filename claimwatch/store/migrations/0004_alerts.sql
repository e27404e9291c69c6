-- What the detector found. No row holds any part of a post: explanations are made when shown.
-- Read it through the episodes view.
CREATE TABLE IF NOT EXISTS episode_states (
    dataset LowCardinality(String),
    id String,
    step LowCardinality(String),  -- 'hour' if any alert in it is hourly, else 'day'
    start DateTime('UTC'),
    end DateTime('UTC'),  -- the end of its last day or hour
    peak DateTime('UTC'),
    is_open Bool,
    signals Array(String),
    summary String,
    pages Bool,  -- false for an archive, and for what was over before it was first seen
    withdrawn Bool,  -- the counts changed, and the detector no longer finds it
    updated_at DateTime64(6, 'UTC') DEFAULT now64(6)
) ENGINE = ReplacingMergeTree(updated_at) ORDER BY (dataset, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- What an archive's episodes were last worked out from, so that they need not be again.
CREATE TABLE IF NOT EXISTS evaluations (
    dataset LowCardinality(String),
    inputs String,
    evaluated_at DateTime64(6, 'UTC') DEFAULT now64(6)
) ENGINE = ReplacingMergeTree(evaluated_at) ORDER BY dataset;

-- An analyst's word on what set an episode off. An empty trigger takes a correction back.
CREATE TABLE IF NOT EXISTS trigger_corrections (
    dataset LowCardinality(String),
    episode String,
    trigger LowCardinality(String),
    note String,
    corrected_at DateTime64(6, 'UTC') DEFAULT now64(6)
) ENGINE = ReplacingMergeTree(corrected_at) ORDER BY (dataset, episode)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- Each try at telling one receiver that an episode 'opened' or 'ended'.
CREATE TABLE IF NOT EXISTS deliveries (
    dataset LowCardinality(String),
    episode String,
    event LowCardinality(String),
    receiver String,  -- a digest, since the URL holds secrets
    sent Bool,
    tries UInt32,
    tried_at DateTime('UTC')
) ENGINE = ReplacingMergeTree(tries) ORDER BY (dataset, episode, event, receiver)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;
