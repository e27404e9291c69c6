-- The days that a range is compared with. method 'recent': the 28 whole days before it, or failing
-- that all other whole days, or failing that all other days. method 'paper': all other days.
CREATE OR REPLACE VIEW baseline_days AS
SELECT day FROM (
    SELECT
        day,
        multiIf({method:String} = 'paper' OR coverage != 'whole', 3, day < {first:Date}, 1, 2) AS choice,
        rank() OVER (ORDER BY choice) AS preference,
        row_number() OVER (ORDER BY choice, day DESC) AS recency
    FROM days
    WHERE dataset = {dataset:String} AND coverage != 'gap'
        AND day NOT BETWEEN {first:Date} AND {last:Date}
)
WHERE preference = 1 AND (choice != 1 OR recency <= 28);
