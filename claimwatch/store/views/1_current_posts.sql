-- Each post once, in its latest version, unless it was deleted or its account taken down.
CREATE OR REPLACE VIEW current_posts AS
SELECT * EXCEPT gone FROM posts FINAL WHERE gone = 'no';

-- The removals whose posts may still be in the table: older ones were purged, and the batch function
-- keeps their posts out. The extra hour is for a post that was being written during the purge.
-- `kind` is 'post' (with its reposts), 'author' (in lower case) or 'aged' (that post alone).
CREATE OR REPLACE VIEW pending_removals AS
SELECT platform, kind, target FROM (SELECT * FROM removals UNION ALL SELECT * FROM notices)
WHERE removed_at + INTERVAL 1 HOUR >= (SELECT max(started_at) FROM purges);

-- The posts that those name, whether or not a tombstone hides them yet.
CREATE OR REPLACE VIEW removed_posts AS
SELECT dataset, day, platform, key, gone FROM posts FINAL
WHERE gone = 'removed'
    OR (platform, key) IN (SELECT platform, target FROM pending_removals WHERE kind != 'author')
    OR (platform, id) IN (SELECT platform, target FROM pending_removals WHERE kind = 'post')
    OR (platform, repost_of) IN (SELECT platform, target FROM pending_removals WHERE kind = 'post')
    OR (platform, lowerUTF8(author_id)) IN (SELECT platform, target FROM pending_removals WHERE kind = 'author')
    OR (platform, lowerUTF8(author)) IN (SELECT platform, target FROM pending_removals WHERE kind = 'author');
