"""Read the sets from a folder, keeping every held-out text away from training."""

import csv
import gzip
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from claimwatch.classifiers.sets import CASE_MARKS, SOURCES, Allowed, Row, from_letters
from claimwatch.classifiers.text import has_words, prepare
from claimwatch.errors import UserError

INVENTED, ADDED = "invented", "added_labels"
_BUNDLED = Path(__file__).with_name("training") / "data"
_UNLABELLED_FILES = ("tweets_2022.csv.gz", "davidson.csv")
_NOT_A_LETTER = re.compile(r"[^a-z]+")
_TELLING_LETTERS = 80  # texts that start alike for this long are copies, however they end


@dataclass(frozen=True)
class Example:
    source: str
    split: str
    text: str
    allowed: Allowed
    marks: tuple[str, ...] = ()  # those of `sets.CASE_MARKS` that the row has

    @cached_property
    def prepared(self) -> str:
        return prepare(self.text)

    @property
    def digest(self) -> str:
        """The same for every copy of the text."""
        return sha256(_words(self.prepared).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Corpus:
    train: list[Example]
    validation: list[Example]
    unlabelled: list[str]  # prepared


def of_split(folder: Path, split: str) -> list[Example]:
    """The rows of every set's "train", "validation" or "test" split, with none dropped."""
    return [e for name in SOURCES for e in _examples(folder, name) if e.split == split]


def load(folder: Path) -> Corpus:
    """Nothing to train on, labelled or not, starts with the words of a validation or test row."""
    examples = [example for name in SOURCES for example in _examples(folder, name)]
    barred = {_words(e.prepared) for e in examples if e.split != "train"}
    barred |= {  # the whole tweets that the expert set's excerpts are from
        _words(prepare(row.get("original_text", "")))
        for row in _rows(folder / "expert_tweets.csv")
        if row.get("split") == "test"
    }
    others = [row["text"] for name in _UNLABELLED_FILES for row in _rows(folder / name)]
    train = [e for e in examples if e.split == "train"]
    train += _added_labels(others + [e.text for e in train]) + invented()
    # FLICC tells 5_3 from 5_2 on paragraphs where CARDS does not, so its row replaces CARDS's.
    in_flicc = {e.prepared for e in train if e.source == "flicc"}
    train = [
        e
        for e in train
        if _words(e.prepared) not in barred and not (e.source == "cards" and e.prepared in in_flicc)
    ]
    barred |= {_words(e.prepared) for e in train}
    unlabelled = {_words(text): text for text in map(prepare, others) if has_words(text)}
    return Corpus(
        train,
        [e for e in examples if e.split == "validation"],
        [text for words, text in unlabelled.items() if words not in barred],
    )


def with_own(corpus: Corpus | None, own: list[Example]) -> Corpus:
    """Add a team's own rows. Those that it holds out are kept away from training, like any."""
    corpus = corpus or Corpus([], [], [])
    barred = {_words(e.prepared) for e in own if e.split != "train"}
    train = corpus.train + [e for e in own if e.split == "train"]
    return Corpus(
        [e for e in train if _words(e.prepared) not in barred],
        corpus.validation,
        [text for text in corpus.unlabelled if _words(text) not in barred],
    )


def invented() -> list[Example]:
    return [
        Example(INVENTED, "train", row["text"], from_letters(row))
        for path in sorted(_BUNDLED.glob("invented_*.tsv"))
        for row in _rows(path)
    ]


def _added_labels(texts: list[str]) -> list[Example]:
    """These labels come with claimwatch, and their texts do not."""
    labels = {row["digest"]: from_letters(row) for row in _rows(_BUNDLED / "added_labels.tsv")}
    return [
        Example(ADDED, "train", text, allowed)
        for text in dict.fromkeys(texts)
        if (allowed := labels.get(sha256(text.encode()).hexdigest()[:12]))
    ]


def _examples(folder: Path, name: str) -> Iterator[Example]:
    path, source = folder / f"{name}.csv", SOURCES[name]
    for row in _rows(path):
        try:
            text, allowed = row["text"], source.translate(row)
        except KeyError as column:
            raise UserError(f"{path} has no column {column}.") from None
        split = row.get("split", "train")
        if split == "train" and source.validation_share and _chance(text) < source.validation_share:
            split = "validation"
        if allowed and text.strip():
            marks = tuple(mark for mark in CASE_MARKS if row.get(mark) == "1")
            yield Example(name, split, text, allowed, marks)


def _rows(path: Path) -> Iterator[Row]:
    if not path.is_file():
        raise UserError(f"{path} is missing. docs/training.md lists the files that --data needs.")
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
        if path.suffix == ".tsv":
            yield from csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        else:
            yield from csv.DictReader(file)


def _words(prepared: str, letters: int | None = _TELLING_LETTERS) -> str:
    return _NOT_A_LETTER.sub("", prepared.lower())[:letters]


def _chance(text: str) -> float:
    """From 0 to 1, and the same for every copy of a text."""
    return zlib.crc32(_words(prepare(text), None).encode()) / 2**32
