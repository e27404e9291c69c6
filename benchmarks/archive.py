"""A store the size and shape of the paper's archive, multiplied in SQL from a file of real posts.

Each copy of the file changes the terms and authors that it holds only once, so that vocabulary and
accounts go on growing as they do within the file. Labels, links, replies and reposts are drawn by
lot, and a fifth of the keys are Bluesky's, which are not in order of time. No model is run.
"""

from collections import Counter
from datetime import date, timedelta

from claimwatch.classifiers.taxonomy import CLAIMS
from claimwatch.classifiers.text import prepare
from claimwatch.cli import output
from claimwatch.ingest.files import read_files
from claimwatch.records import Post
from claimwatch.store import rollups
from claimwatch.stream_processors.terms import terms

FIRST_DAY = date(2022, 6, 1)
POSTS_A_DAY = 27_400

_SEED = """
CREATE TABLE seed (
    place UInt64, words String, handle String, common Array(String), rare Array(String),
    is_only_copy Bool, is_only_post Bool
) ENGINE = Memory
"""
_COPY = f"""
INSERT INTO posts (
    dataset, platform, key, id, created_at, text, author, is_repost, reply_to, links, likes, terms,
    model, language, not_scored, p_contrarian, contrarian, claim, stance, hate, hate_target
)
WITH
    %(copy)s * %(size)s + place AS n,
    n / {POSTS_A_DAY} AS days,
    salt -> cityHash64(n, salt) %% 1000 AS lot,
    number -> toString(1532000000000000000 + number * 13000000000) AS snowflake,
    cityHash64(handle) %% 5 = 0 AS on_bluesky,
    %(claims)s AS claims
SELECT
    'default',
    if(on_bluesky, 'bluesky', 'x'),
    if(on_bluesky, concat('at://did:plc:', hex(cityHash64(author)), '/app.bsky.feed.post/', hex(n)),
        snowflake(n)) AS key,
    key,
    toDateTime(%(first)s, 'UTC') + toUInt32(86400 * (days + 0.1 * sin(2 * pi() * days))),
    if(is_only_copy, concat(words, ' ', hex(%(copy)s)), words),
    if(is_only_post, concat(handle, hex(intDiv(3 * %(copy)s, 4))), handle) AS author,
    lot(1) < 100,
    if(startsWith(words, '@') AND NOT on_bluesky, snowflake(n - least(n, 9 * lot(2))), ''),
    if(lot(4) < 300, [concat('https://example.org/', hex(intDiv(n, 5000)), lot(5))], []),
    intDiv(1000, 1 + lot(6)),
    arrayConcat(common, arrayMap(term -> concat(term, hex(intDiv(%(copy)s, 2))), rare)),
    'drawn',
    'en',
    if(lot(7) < 100, 'off_topic', NULL) AS why_not,
    if(why_not IS NULL, lot(8) / (1120 - lot(8)) / 8.3, NULL) AS p,
    p >= 0.43 AS against,
    multiIf(against, claims[18 - intDiv(18 * lot(9) * lot(10), 1000000)], NOT against, '0_0', NULL),
    multiIf(against IS NULL, 'off_topic', against, 'oppose', lot(11) < 500, 'support', 'neutral'),
    lot(12) < 20 AS hateful,
    if(hateful, ['individual', 'organization', 'community'][1 + lot(13) %% 3], NULL)
FROM seed WHERE n < %(posts)s
"""


def real_posts(path):
    return [record for record in read_files([path]) if isinstance(record, Post)]


def last_days(size):
    """Ranges by their length. The longest, 999, is all that leaves a baseline."""
    days = size // POSTS_A_DAY + 1
    last = FIRST_DAY + timedelta(days - 1)
    lengths = {n: max(1, min(n, days - 1)) for n in (1, 3, 7, 30, 999)}
    return {n: (last - timedelta(length - 1), last) for n, length in lengths.items()}


def build(store, real, size):
    store.command(_SEED)
    store.insert("seed", _seed(real[:size]))
    values = {"size": len(real), "posts": size, "first": FIRST_DAY, "claims": list(CLAIMS)}
    days = [FIRST_DAY + timedelta(n) for n in range(size // POSTS_A_DAY + 1)]
    with (
        rollups.changing(store, [("default", day) for day in days]),
        output.progress("Multiplying") as on_progress,
    ):
        for copy in range(copies := -(-size // len(real))):
            store.command(_COPY, **values, copy=copy)
            on_progress(copy + 1, copies)
    with output.progress("Counting") as on_progress:
        rollups.refresh(store, on_progress)
    store.command("DROP TABLE seed")


def _seed(real):
    found = [terms(prepare(post.text)) for post in real]
    uses = Counter(term for each in found for term in each)
    texts, authors = Counter(post.text for post in real), Counter(post.author for post in real)
    return [
        {
            "place": place,
            "words": post.text,
            "handle": post.author,
            "common": [term for term in found[place] if uses[term] > 1],
            "rare": [term for term in found[place] if uses[term] == 1],
            "is_only_copy": texts[post.text] == 1,
            "is_only_post": authors[post.author] == 1,
        }
        for place, post in enumerate(real)
    ]
