"""What makes an account unusually active: ten posts, and three times the upper quartile."""

from claimwatch.store.rollups import ACCOUNT

SIZES = f"""
SELECT {ACCOUNT} AS account, count() AS n FROM current_posts WHERE {{where}} AND has_author
GROUP BY account
"""
# How many accounts have each number of posts.
SPREAD = f"""
SELECT n, count() AS accounts, groupArrayIf(account, n >= 10) AS busy FROM ({SIZES}) GROUP BY n
"""
# Over the rows of SPREAD. The rank is rounded down, so that among a few accounts the busiest is not
# its own yardstick.
FEWEST_POSTS = """greatest(10, 3 * (sumMap([n], [accounts]) AS spread).1[
    arrayFirstIndex(rank -> rank >= intDiv(3 * sum(accounts) + 1, 4), arrayCumSum(spread.2))
])"""
# Those of a whole dataset, as one array.
OUTLIERS = f"""(
    SELECT arrayFlatten(arrayFilter((_, size) -> size >= fewest, lists, sizes)) FROM (
        SELECT groupArray(busy) AS lists, groupArray(n) AS sizes, {FEWEST_POSTS} AS fewest
        FROM ({SPREAD.format(where="dataset = %(dataset)s")})
    )
)"""
