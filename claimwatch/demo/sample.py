"""Nine weeks of invented posts, the same on every run."""

import csv
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import accumulate
from random import Random
from typing import IO

from claimwatch.demo.phrasebook import Phrasebook

FIRST_DAY = date(2025, 3, 3)
DAYS = 63
REPEATER = "demo_broken_record"

_SEED = 7
_COPIED = "storm_copy"  # the one kind of post that many accounts paste word for word
_ACCOUNTS = 900
_POSTS_BY_WEEKDAY = (78, 82, 84, 80, 74, 60, 58)
_WEIGHT_BY_HOUR = (
    *(6, 5, 5, 5, 5, 5, 6, 8, 10, 11, 11, 12),
    *(13, 13, 13, 13, 13, 14, 14, 13, 12, 10, 8, 6),
)
_HOUR_ENDS = [end / sum(_WEIGHT_BY_HOUR) for end in accumulate(_WEIGHT_BY_HOUR)]
_EVERYDAY = {
    "support": 41,
    "news": 29,
    "contrarian": 10,
    "question": 9,
    "off_topic": 6,
    "other_language": 3,
    "insult": 2,
}


@dataclass(frozen=True)
class Surge:
    first_day: date
    posts_by_day: tuple[int, ...]  # on top of the everyday ones
    kinds: dict[str, int]


STORM = Surge(
    date(2025, 4, 8),
    (130, 230, 140, 50),
    {"storm": 58, "storm_doubt": 29, _COPIED: 7, "storm_insult": 6},
)
BILL = Surge(date(2025, 4, 28), (70, 115, 60), {"bill": 48, "bill_doubt": 48, "insult": 4})


@dataclass(frozen=True)
class InventedPost:
    created_at: datetime
    author: str
    text: str


def posts() -> Iterator[InventedPost]:
    """In order of time."""
    random = Random(_SEED)
    phrases = Phrasebook(random)
    accounts = [phrases.unused("handle") for _ in range(_ACCOUNTS)]
    activity = list(accumulate(random.uniform(1, 5) for _ in accounts))
    for day in (FIRST_DAY + timedelta(days) for days in range(DAYS)):
        written = [
            (
                random.choices(accounts, cum_weights=activity)[0],
                phrases.phrase(kind) if kind == _COPIED else phrases.post(kind),
            )
            for kind in _kinds(day, random)
        ]
        written += [(REPEATER, phrases.phrase("slogan")) for _ in range(random.randint(1, 3))]
        random.shuffle(written)
        for place, (author, text) in enumerate(written):
            # Spread evenly, as an hour left empty by chance could pass for a lapse in collection.
            part_of_day = (place + random.random()) / len(written)
            yield InventedPost(_moment(day, part_of_day), author, text)


def write_csv(file: IO[str]) -> None:
    rows = csv.writer(file, lineterminator="\n")
    rows.writerow(("id", "created_at", "platform", "author", "text"))
    for number, post in enumerate(posts(), 1):
        created_at = f"{post.created_at:%Y-%m-%dT%H:%M:%SZ}"
        rows.writerow((f"demo-{number}", created_at, "invented", post.author, post.text))


def _kinds(day: date, random: Random) -> list[str]:
    mixes = [(round(_POSTS_BY_WEEKDAY[day.weekday()] * random.uniform(0.9, 1.1)), _EVERYDAY)]
    for surge in (STORM, BILL):
        if 0 <= (age := (day - surge.first_day).days) < len(surge.posts_by_day):
            mixes.append((surge.posts_by_day[age], surge.kinds))
    kinds = []
    for count, mix in mixes:
        # Dealt in proportion: on days this small, chance alone would look like an episode.
        names, ends, start = list(mix), list(accumulate(mix.values())), random.random()
        kinds += [names[bisect(ends, (start + n) / count * ends[-1])] for n in range(count)]
    return kinds


def _moment(day: date, part_of_day: float) -> datetime:
    """The time by which that part of a day's posts has been written."""
    hour = bisect(_HOUR_ENDS, part_of_day)
    start = _HOUR_ENDS[hour - 1] if hour else 0
    hours = hour + (part_of_day - start) / (_HOUR_ENDS[hour] - start)
    return datetime.combine(day, time(), UTC) + timedelta(seconds=int(hours * 3600))
