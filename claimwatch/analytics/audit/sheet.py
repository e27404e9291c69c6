"""An audit as a table for a spreadsheet, and the answers in one that comes back."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from claimwatch.analytics.audit import sample
from claimwatch.analytics.reviews.review import Review
from claimwatch.classifiers.taxonomy import CLAIMS, NO_CLAIM
from claimwatch.errors import UserError
from claimwatch.ingest.files.text import Text
from claimwatch.store.connection import Store

COLUMNS = ("number", "contrarian", "text", "id")

_LARGEST_BYTES = 100_000_000
_ANSWERS = {
    **dict.fromkeys(("yes", "y", "true", "1"), Review(contrarian=True)),
    **dict.fromkeys(("no", "n", "false", "0"), Review(contrarian=False)),
    **dict.fromkeys(("?", "unsure", "skip"), Review()),
    **{code: Review(claim=code) for code in (NO_CLAIM, *CLAIMS)},
}


@dataclass(frozen=True)
class Loaded:
    audit: sample.Audit
    saved: int
    gone: int  # answers whose posts have been deleted or edited


def rows(items: list[sample.Item]) -> Iterator[dict[str, object]]:
    """Earlier answers are filled in."""
    for number, item in enumerate(items, 1):
        answer = item.review and (
            item.review.claim or {True: "yes", False: "no", None: "?"}[item.review.contrarian]
        )
        yield {"number": number, "contrarian": answer, "text": item.text, "id": item.id}


def load(store: Store, dataset: str, path: Path, reviewer: str = "") -> Loaded:
    """Save every answer in the file, or none. A blank cell changes nothing."""
    answers: dict[str, Review] = {}
    texts: dict[str, tuple[int, str]] = {}
    for number, row in enumerate(_read(path), 2):
        name, cell = row["id"].strip(), row["contrarian"].strip().lower()
        if not (name or cell):
            continue
        if not sample.ITEM_ID.fullmatch(name):
            raise _refusal(path, number, "its id is not one that an audit gave")
        if cell and cell not in _ANSWERS:
            raise _refusal(path, number, f"{cell[:40]!r} is not yes, no, ? or a claim's code")
        if cell and answers.setdefault(name, _ANSWERS[cell]) != _ANSWERS[cell]:
            raise _refusal(path, number, "an earlier row answers for the same post differently")
        texts[name] = number, _letters(row.get("text", ""))
    if len(named := {name.partition("-")[0] for name in texts}) != 1:
        raise UserError(f"{path} must hold the rows of one audit, and has those of {len(named)}.")
    audit = sample.named(store, dataset, named.pop())
    drawn = {item.id: _letters(item.text) for item in sample.items(store, audit)}
    known = set(drawn.values()) - {""}
    for name, (number, text) in texts.items():
        if text in known and drawn.get(name, text) != text:
            raise _refusal(path, number, "its text is another row's, as if one column was sorted")
    gone = len(sample.answer(store, audit, answers, reviewer))
    return Loaded(audit, len(answers) - gone, gone)


def _read(path: Path) -> list[dict[str, str]]:
    """A spreadsheet saves in its own country's separator and encoding."""
    with path.open("rb") as file:
        if len(content := file.read(_LARGEST_BYTES + 1)) > _LARGEST_BYTES:
            raise UserError(f"{path} is over {_LARGEST_BYTES // 10**6} MB, so is no audit's sheet.")
    text = "".join(Text(io.BytesIO(content), None).pieces)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    for separator in ",;\t":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
        header = [name.strip().lower() for name in next(reader, [])]
        if {"id", "contrarian"} <= {*header}:
            return [dict(zip(header, row + [""] * len(header), strict=False)) for row in reader]
    raise UserError(f"{path} must be a CSV whose first row names the columns id and contrarian.")


def _letters(text: str) -> str:
    """What survives any encoding."""
    return re.sub(r"[^A-Za-z0-9]", "", text)


def _refusal(path: Path, row: int, why: str) -> UserError:
    return UserError(f"{path}, row {row}: {why}. Nothing was saved.")
