-- Alert episodes. `end` is the end of the last day or hour that alerted. Only an episode with
-- `pages` may notify anyone. `trigger` is an analyst's correction, or empty. No column quotes a post.
CREATE OR REPLACE VIEW episodes AS
SELECT
    dataset, id, step, start, end, peak, is_open, signals, summary, pages, updated_at,
    corrections.trigger AS trigger, corrections.note AS note
FROM episode_states FINAL
LEFT JOIN (
    SELECT dataset, episode AS id, trigger, note FROM trigger_corrections FINAL
) AS corrections USING (dataset, id)
WHERE NOT withdrawn;
