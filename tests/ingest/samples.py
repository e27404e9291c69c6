"""Invented records in the shapes of real exports, and short ways to write and read them."""

import csv
import io
import json
from datetime import UTC, datetime

from claimwatch.ingest.files import ReadOptions, read_files
from claimwatch.records import Post, Rejected

AT = datetime(2022, 3, 14, 9, 26, tzinfo=UTC)
ISO = "2022-03-14T09:26:00.000Z"


def snowflake(sequence=1, at=AT):
    return str((int(at.timestamp() * 1000) - 1_288_834_974_657 << 22) + 4096 * 331 + sequence)


ID, OTHER_ID, THIRD_ID = snowflake(1), snowflake(2), snowflake(3)
LONG = "The reservoir is lower every summer. " * 9 + "Nobody plans for it."


def v1(post_id=ID, text="The river is dry.", author="ada", **fields):
    return {
        "created_at": "Mon Mar 14 09:26:00 +0000 2022",
        "id": int(post_id),
        "id_str": post_id,
        "text": text,
        "user": {"id_str": "77", "screen_name": author},
    } | fields


def v2(post_id=ID, text="The river is dry.", **fields):
    return {
        "id": post_id,
        "text": text,
        "created_at": ISO,
        "author_id": "77",
        "edit_history_tweet_ids": [post_id],
    } | fields


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def table(*rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def write(folder, content, name="posts.csv"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


class Read:
    def __init__(self, *paths, **options):
        reading = read_files(paths, ReadOptions(**options))
        self.records = list(reading)
        self.posts = [record for record in self.records if isinstance(record, Post)]
        self.texts = [post.text for post in self.posts]
        self.rejects = [record for record in self.records if isinstance(record, Rejected)]
        self.rejected_lines = [reject.line for reject in self.rejects]
        self.faults = reading.faults
        self.notes = [note for file in reading.files for note in file.notes]
        self.format = reading.files[0].format if reading.files else ""

    @property
    def post(self):
        [only] = self.records
        assert isinstance(only, Post), only
        return only
