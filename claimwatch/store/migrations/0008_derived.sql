-- What would be too slow to work out from the text whenever it is read.
ALTER TABLE posts
    ADD COLUMN IF NOT EXISTS gone Enum8('no' = 0, 'moved' = 1, 'removed' = 2) DEFAULT 'no',
    -- A post with no known author is taken for an account of its own.
    ADD COLUMN IF NOT EXISTS account_hash UInt64 DEFAULT cityHash64(
        platform, multiIf(author_id != '', author_id, author != '', lower(author), key)
    ),
    ADD COLUMN IF NOT EXISTS has_author Bool DEFAULT author != '' OR author_id != '',
    ADD COLUMN IF NOT EXISTS mentions Array(String) DEFAULT arrayDistinct(
        extractAll(lower(text), '\\B@(\\w+(?:[.-]\\w+)*(?:@[\\w.-]*\\w)?)')
    ),
    -- Networks shorten each copy of a link differently, and one reply is often sent to many people.
    -- So links and mentions are left out, unless there is nothing else.
    ADD COLUMN IF NOT EXISTS wording_hash UInt64 DEFAULT cityHash64(lowerUTF8(ifNull(
        nullIf(arrayStringConcat(arrayFilter(word -> word != '', splitByWhitespace(replaceRegexpAll(
            text, 'https?://\\S*|(?:^RT )?\\B@\\w+(?:[.-]\\w+)*(?:@[\\w.-]*\\w)?:?', ' '
        ))), ' '), ''),
        text
    ))),
    ADD INDEX IF NOT EXISTS by_key key TYPE bloom_filter(0.0001),
    ADD INDEX IF NOT EXISTS by_term terms TYPE text(tokenizer = array);

-- A tombstone outranks every row of its revision, whatever the clock says.
ALTER TABLE posts MODIFY COLUMN version DEFAULT bitShiftLeft(toUInt64(revision), 48)
    + if(gone = 'no', toUInt64(toUnixTimestamp64Milli(stored_at)), 0xFFFFFFFFFFFF);

ALTER TABLE changes MODIFY TTL noted_at + INTERVAL 1 HOUR DELETE WHERE state = 4
SETTINGS materialize_ttl_after_modify = 0;

DROP TABLE IF EXISTS term_counts SYNC;

-- Terms are known by a hash, which is far quicker to add up than their text. Every post has the
-- empty term, whose id is 0, so that term's row holds the day's totals.
CREATE TABLE IF NOT EXISTS term_counts (
    dataset LowCardinality(String),
    day Date,
    among LowCardinality(String),  -- 'all' or 'contrarian'
    id UInt64 CODEC(NONE),
    term String,
    posts UInt32,
    accounts Array(UInt32),  -- each post's
    recounted_at DateTime64(6, 'UTC')
) ENGINE = ReplacingMergeTree(recounted_at) ORDER BY (dataset, day, among, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 2048,
    old_parts_lifetime = 0, min_rows_to_fsync_after_merge = 1;

INSERT INTO changes (dataset, day, write, state)
SELECT DISTINCT dataset, day, toString(now64(6)), 2 FROM posts;
