"""MultiClimate's pairs, and their vectors, which are kept so that each is computed once."""

import hashlib
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from claimwatch.errors import UserError
from claimwatch.progress import OnStep
from claimwatch.settings import Settings
from claimwatch.video import pairs
from claimwatch.video.encoders import Encoder, TextEncoder, Vectors
from claimwatch.video.head import STANCES
from claimwatch.video.pairs import Pair

CACHE_FILE = "video-vectors.sqlite"

_SPLITS = ("train", "validation", "test")
_PAIRS_A_STEP = 64


def load(data: Path) -> list[Pair]:
    """`data` is the folder that holds pairs.csv, or the one above it."""
    tables = (data / "multiclimate" / "pairs.csv", data / "pairs.csv")
    if not (table := next(filter(Path.is_file, tables), None)):
        raise UserError(f"{tables[0]} is missing. docs/video.md describes it.")
    found = pairs.read(table, labelled=True)
    for pair in found:
        if pair.label not in STANCES or pair.split not in _SPLITS or not pair.path:
            raise UserError(
                f"{table}: a row of {pair.video!r} lacks its frame, its label "
                f"({', '.join(STANCES)}) or its split ({', '.join(_SPLITS)})."
            )
    tested = {pair.video for pair in found if pair.split == "test"}
    if both := tested & {pair.video for pair in found if pair.split != "test"}:
        raise UserError(f"{table}: the video {min(both)!r} is in both test and training rows.")
    return found


def vectors(encoder: Encoder, rows: Sequence[Pair], on_progress: OnStep) -> Vectors:
    home = Settings().home
    home.mkdir(parents=True, exist_ok=True, mode=0o700)
    found = []
    with closing(sqlite3.connect(home / CACHE_FILE, timeout=60)) as cache:
        cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")

        def kept(name: bytes) -> Any:
            return cache.execute("SELECT vector FROM vectors WHERE key = ?", [name]).fetchone()

        for first in range(0, len(rows), _PAIRS_A_STEP):
            step = [(key(encoder, pair), pair) for pair in rows[first : first + _PAIRS_A_STEP]]
            if new := {name: pair for name, pair in step if not kept(name)}:
                made = map(np.ndarray.tobytes, _encode(encoder, list(new.values())))
                with cache:
                    cache.executemany(
                        "REPLACE INTO vectors VALUES (?, ?)", zip(new, made, strict=True)
                    )
            found += [np.frombuffer(kept(name)[0], np.float32) for name, _ in step]
            on_progress(len(found), len(rows))
    return np.stack(found)


def key(encoder: Encoder, pair: Pair) -> bytes:
    is_text = isinstance(encoder, TextEncoder)
    content = pair.path.read_bytes() if pair.path and not is_text else pair.text.encode()
    return hashlib.sha256(repr(encoder).encode() + content).digest()


def _encode(encoder: Encoder, rows: list[Pair]) -> Vectors:
    if isinstance(encoder, TextEncoder):
        return encoder.encode([pair.text for pair in rows])
    return encoder.encode([pairs.picture(pair.path) for pair in rows if pair.path])
