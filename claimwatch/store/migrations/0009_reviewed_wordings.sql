-- The queue hides wordings, and to look each one up in the posts would take a read of every key.
ALTER TABLE reviews ADD COLUMN IF NOT EXISTS wording_hash UInt64;

ALTER TABLE audit_frames ADD COLUMN IF NOT EXISTS wording_hash UInt64;

-- As for posts, so that a purge need not wait for the files that it replaced.
ALTER TABLE reviews MODIFY SETTING old_parts_lifetime = 0, min_rows_to_fsync_after_merge = 1;

ALTER TABLE audit_frames MODIFY SETTING old_parts_lifetime = 0, min_rows_to_fsync_after_merge = 1;
