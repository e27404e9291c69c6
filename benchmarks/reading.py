"""Rate and peak memory of reading alone, beside the bare parser, on invented posts.

python benchmarks/reading.py --megabytes 5000
"""

import argparse
import csv
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

from claimwatch.ingest.files import read_files
from claimwatch.records import Post

WORDS = "the climate is warming and sea levels rise, they’re saying &amp; #COP27 tax storm".split()  # noqa: RUF001, SIM905
OMM_HEADER = (
    "id username fulltext 140_char_text hashtags url domain retweet_count favorite_count language "
    "lat lon user_id user_location user_time_zone user_follower_count user_favorite_count "
    "user_tweet_count user_description media year month day hour minute"
)


def invented() -> Iterator[tuple[str, datetime, str, str]]:
    """(id, time, author, text), without end."""
    chance = random.Random(0)
    texts = [" ".join(chance.choices(WORDS, k=30)) for _ in range(1000)]
    for n in count():
        millisecond = 1_640_995_200_000 + 1000 * n
        post_id = str((millisecond - 1_288_834_974_657 << 22) + chance.getrandbits(22))
        at = datetime.fromtimestamp(millisecond / 1000, UTC)
        yield post_id, at, f"account{n % 9973}", texts[n % 1000]


def csv_lines() -> Iterator[str]:
    yield "created_at,author,text\n"
    for _, at, author, text in invented():
        yield f'{at.isoformat()},{author},"{text}"\n'


def omm_lines() -> Iterator[str]:
    yield OMM_HEADER.replace(" ", "\t") + "\n"
    for post_id, at, author, text in invented():
        post = (post_id, author, text, text[:140], "cop27", "https://example.org/a", "example.org")
        user = (77, "Earth", "", 10, 20, 30, text[:100], "")
        yield "\t".join(map(str, (*post, 3, 4, "en", "", "", *user, *at.timetuple()[:5]))) + "\n"


def tweets() -> Iterator[str]:
    """Retweets in the v1.1 format, of about 5 kB each."""
    profile = {f"profile_field_{n}": "https://example.org/picture.png" for n in range(35)}
    entities = {"hashtags": [{"text": "COP27"}], "urls": [{"expanded_url": "https://example.org"}]}
    for post_id, at, author, text in invented():
        tweet: dict[str, Any] = {
            "created_at": f"{at:%a %b %d %H:%M:%S +0000 %Y}",
            "id_str": post_id,
            "text": text[:140],
            "user": {"id_str": "77", "screen_name": author, **profile},
            "entities": entities,
            "retweet_count": 3,
        }
        original = tweet | {"extended_tweet": {"full_text": text, "entities": entities}}
        yield json.dumps(tweet | {"retweeted_status": original})


def array_pieces() -> Iterator[str]:
    for n, tweet in enumerate(tweets()):
        yield ("," if n else "[") + tweet


SHAPES: dict[str, Callable[[], Iterator[str]]] = {
    "plain.csv": csv_lines,
    "omm.csv": omm_lines,
    "tweets.jsonl": lambda: (tweet + "\n" for tweet in tweets()),
    "array.json": array_pieces,
}


def write(path: Path, megabytes: int) -> None:
    left = megabytes * 10**6
    with path.open("wb") as file:
        for piece in SHAPES[path.name]():
            if (left := left - file.write(piece.encode())) <= 0:
                break
        file.write(b"]" * (path.suffix == ".json"))


def rate(items: Iterator[object]) -> tuple[int, float]:
    start = time.process_time()
    number = sum(map(bool, items))
    return number, number / (time.process_time() - start)


def measure(path: Path) -> None:
    posts, ours = rate(isinstance(record, Post) for record in read_files([path]))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak_mb = peak / (10**6 if sys.platform == "darwin" else 10**6 / 1024)
    bare = "-"  # the bare parser would hold the whole of an array
    with path.open(encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            delimiter = "\t" if path.stem == "omm" else ","
            bare = f"{rate(csv.DictReader(file, delimiter=delimiter))[1]:,.0f}"
        elif path.suffix == ".jsonl":
            bare = f"{rate(map(json.loads, file))[1]:,.0f}"
    print(f"| {path.name} | {posts:,} | {ours:,.0f} | {bare} | {peak_mb:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=200, help="the size of each file")
    parser.add_argument("--only", choices=SHAPES, action="append", help="may be repeated")
    parser.add_argument("--measure", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        measure(arguments.measure)
        return
    print("| file | posts | posts a CPU second | bare parser | peak MB |")
    print("|---|--:|--:|--:|--:|", flush=True)
    for name in arguments.only or SHAPES:
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder, name), arguments.megabytes)
            # In a process of its own, so that the peak is this file's.
            subprocess.run([sys.executable, __file__, "--measure", f"{folder}/{name}"], check=True)


if __name__ == "__main__":
    main()
