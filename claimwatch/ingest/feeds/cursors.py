"""Cursors on disk: one file for each dataset and server, held by one process at a time."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from claimwatch.errors import UserError
from claimwatch.ingest.feeds.feed import Cursor, Feed

_JSON = TypeAdapter(Cursor)


@dataclass(frozen=True)
class CursorFile:
    path: Path

    def load(self) -> Cursor | None:
        try:
            return _JSON.validate_json(self.path.read_bytes())
        except FileNotFoundError:
            return None
        except ValueError:
            raise UserError(f"{self.path} is damaged. Delete it to start from now.") from None

    def save(self, cursor: Cursor) -> None:
        draft = self.path.with_suffix(".new")
        with draft.open("wb") as file:
            file.write(_JSON.dump_json(cursor))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.path)


@contextmanager
def held(home: Path, dataset: str, feed: Feed) -> Iterator[CursorFile]:
    digest = hashlib.sha256(f"{dataset} {feed.url}".encode()).hexdigest()[:12]
    path = home / "cursors" / f"{feed.network}-{dataset}-{digest}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path.with_suffix(".lock")).acquire(blocking=False)
    except Timeout:
        raise UserError(
            f"Another claimwatch process is already reading {feed.url} into '{dataset}'."
        ) from None
    with lock:
        yield CursorFile(path)
