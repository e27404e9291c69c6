-- Each post once, in its latest version, unless it was deleted or its account taken down.
CREATE OR REPLACE VIEW current_posts AS
SELECT * FROM posts FINAL
WHERE (platform, key) NOT IN (SELECT platform, target FROM removals WHERE kind = 'post')
    AND (platform, id) NOT IN (SELECT platform, target FROM removals WHERE kind = 'post')
    AND (platform, author_id) NOT IN (SELECT platform, target FROM removals WHERE kind = 'author')
    AND (platform, author) NOT IN (SELECT platform, target FROM removals WHERE kind = 'author');
