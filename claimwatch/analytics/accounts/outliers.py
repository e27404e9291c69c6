"""What makes an account unusually active: ten posts, and three times the upper quartile."""

from claimwatch.store.rollups import ACCOUNT

SIZES = f"""
SELECT {ACCOUNT} AS account, count() AS n FROM current_posts WHERE {{where}} AND has_author
GROUP BY account
"""
# Over the rows of SIZES. The rank is rounded down, so that among a few accounts the busiest is not
# its own yardstick.
FEWEST_POSTS = """greatest(10, 3 * (sumMap([n], [1]) AS spread).1[
    arrayFirstIndex(rank -> rank >= intDiv(3 * count() + 1, 4), arrayCumSum(spread.2))
])"""
# Those of a whole dataset, in one pass.
OUTLIERS = f"""
SELECT busy.1 FROM (
    SELECT groupArrayIf((account, n), n >= 10) AS busy, {FEWEST_POSTS} AS fewest
    FROM ({SIZES.format(where="dataset = %(dataset)s")})
)
ARRAY JOIN busy WHERE busy.2 >= fewest
"""
