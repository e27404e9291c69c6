-- One row a post, with the labels of one model. Read it through current_posts. It is in order of
-- days, since the keys of Bluesky and Mastodon are not, and one day must not cost a read of all.
CREATE TABLE IF NOT EXISTS posts (
    dataset LowCardinality(String),
    platform LowCardinality(String),
    key String,
    id String,
    revision UInt16,
    created_at DateTime64(3, 'UTC'),
    observed_at Nullable(DateTime64(3, 'UTC')),
    counted_at DateTime64(3, 'UTC') DEFAULT ifNull(observed_at, created_at),
    day Date DEFAULT toDate(counted_at),
    text String,
    author String,
    author_id String,
    url String CODEC(ZSTD),
    is_repost Bool,
    repost_of String,
    reply_to String,
    links Array(String) CODEC(ZSTD),
    hashtags Array(String),
    likes Nullable(Int64),
    reposts Nullable(Int64),
    replies Nullable(Int64),
    terms Array(String),
    model LowCardinality(String),
    language LowCardinality(Nullable(String)),
    not_scored LowCardinality(Nullable(String)),
    p_contrarian Nullable(Float64),
    contrarian Nullable(Bool),
    claim LowCardinality(Nullable(String)),
    stance LowCardinality(Nullable(String)),
    hate Nullable(Bool),
    hate_target LowCardinality(Nullable(String)),
    stored_at DateTime64(3, 'UTC') DEFAULT now64(3),
    gone Enum8('no' = 0, 'moved' = 1, 'removed' = 2) DEFAULT 'no',  -- marks a tombstone
    -- The latest edit wins, and within it a tombstone, and then the latest labels.
    version UInt64 DEFAULT bitShiftLeft(toUInt64(revision), 48)
        + if(gone = 'no', toUInt64(toUnixTimestamp64Milli(stored_at)), 0xFFFFFFFFFFFF),
    -- The rest would be too slow to work out whenever it is read.
    -- A post with no known author is taken for an account of its own.
    account_hash UInt64 DEFAULT cityHash64(
        platform, multiIf(author_id != '', author_id, author != '', lower(author), key)
    ),
    has_author Bool DEFAULT author != '' OR author_id != '',
    mentions Array(String) DEFAULT arrayDistinct(
        extractAll(lower(text), '\\B@(\\w+(?:[.-]\\w+)*(?:@[\\w.-]*\\w)?)')
    ),
    -- Networks shorten each copy of a link differently, and one reply is often sent to many people.
    -- So links and mentions are left out, unless there is nothing else.
    wording_hash UInt64 DEFAULT cityHash64(lowerUTF8(ifNull(
        nullIf(arrayStringConcat(arrayFilter(word -> word != '', splitByWhitespace(replaceRegexpAll(
            text, 'https?://\\S*|(?:^RT )?\\B@\\w+(?:[.-]\\w+)*(?:@[\\w.-]*\\w)?:?', ' '
        ))), ' '), ''),
        text
    ))),
    INDEX by_key key TYPE bloom_filter(0.0001),
    INDEX by_term terms TYPE text(tokenizer = array),
    INDEX by_text lower(text) TYPE text(tokenizer = splitByNonAlpha),
    -- So that a batch of removals finds its posts without reading the table.
    INDEX by_id id TYPE bloom_filter(0.001),
    INDEX by_original repost_of TYPE bloom_filter(0.001),
    INDEX by_author lowerUTF8(author) TYPE bloom_filter(0.001),
    INDEX by_author_id lowerUTF8(author_id) TYPE bloom_filter(0.001)
) ENGINE = ReplacingMergeTree(version) ORDER BY (dataset, day, platform, key)
-- A replaced part holds removed text, and would stay for eight minutes in case its successor had
-- not reached the disk. Syncing the successor makes that wait needless.
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1,
    old_parts_lifetime = 0, min_rows_to_fsync_after_merge = 1;

-- When each source was connected (complete), and when it is known to have dropped posts.
CREATE TABLE IF NOT EXISTS coverage (
    dataset LowCardinality(String),
    source LowCardinality(String),
    complete Bool,
    start DateTime64(3, 'UTC'),
    end DateTime64(3, 'UTC')
) ENGINE = ReplacingMergeTree(end) ORDER BY (dataset, source, complete, start)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- The days whose rollups are out of date. A write is 1 begun, 2 written, then counted: 3 its
-- labels, 4 its terms too. A recount is 0 while it runs.
CREATE TABLE IF NOT EXISTS changes (
    dataset LowCardinality(String),
    day Date,
    write String,
    state UInt8,
    noted_at DateTime('UTC') DEFAULT now()
) ENGINE = ReplacingMergeTree(state) ORDER BY (dataset, day, write)
TTL noted_at + INTERVAL 1 HOUR DELETE WHERE state = 4
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- The two rollups are recounted a whole day at a time, never added to, so that a post which
-- arrives twice counts once. A row whose posts have all gone is replaced by one with posts = 0.
-- An empty label is an unknown one.
CREATE TABLE IF NOT EXISTS label_counts (
    dataset LowCardinality(String),
    day Date,
    hour DateTime('UTC'),
    platform LowCardinality(String),
    model LowCardinality(String),
    is_repost Bool,
    not_scored LowCardinality(String),
    claim LowCardinality(String),
    stance LowCardinality(String),
    hate LowCardinality(String),  -- 'none', or the target
    posts UInt64,
    recounted_at DateTime64(6, 'UTC')
) ENGINE = ReplacingMergeTree(recounted_at)
ORDER BY (dataset, day, hour, platform, model, is_repost, not_scored, claim, stance, hate)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- Terms are known by a hash, which is far quicker to add up than their text. Every post has the
-- empty term, whose id is 0, so that term's row holds the day's totals.
CREATE TABLE IF NOT EXISTS term_counts (
    dataset LowCardinality(String),
    day Date,
    among LowCardinality(String),  -- 'all' or 'contrarian'
    id UInt64 CODEC(NONE),
    term String,
    posts UInt32,
    reposts UInt32,  -- among those
    accounts Array(UInt32),  -- each post's, the reposts first
    recounted_at DateTime64(6, 'UTC')
) ENGINE = ReplacingMergeTree(recounted_at) ORDER BY (dataset, day, among, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1,
    index_granularity = 512, min_compress_block_size = 16384,
    old_parts_lifetime = 0, min_rows_to_fsync_after_merge = 1;
