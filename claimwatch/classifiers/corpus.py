"""The labelled sets, translated into this project's labels and split for training and scoring."""

import csv
import math
import re
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from claimwatch.classifiers.taxonomy import CLAIMS, NO_CLAIM
from claimwatch.classifiers.text import prepare
from claimwatch.errors import UserError

Row = Mapping[str, str]
# For each head, the classes that the source's label allows. Sources draw their lines in different
# places, so a label may allow several; a head that is absent is unknown.
Allowed = dict[str, tuple[str, ...]]

_ABOUT_CLIMATE = re.compile(r"climate|warming|carbon|fossil|energy|\bepa\b|environment", re.I)
_NOT_A_LETTER = re.compile(r"[^a-z]+")


@dataclass(frozen=True)
class Example:
    source: str
    split: str
    text: str
    allowed: Allowed


@dataclass(frozen=True)
class Source:
    labelled_by: str
    translate: Callable[[Row], Allowed]
    validation_share: float = 0.0  # cut from train, for a set that has no validation rows


def _claim(code: str) -> Allowed:
    if code == NO_CLAIM:
        return {"contrarian": ("no",)}
    contrarian: Allowed = {"contrarian": ("yes",), "stance": ("oppose",)}
    return contrarian | {"claim": (code,)} if code in CLAIMS else contrarian


def _cards(row: Row) -> Allowed:
    allowed = _claim(row["claim"])
    return allowed | {"claim": ("5_2", "5_3")} if row["claim"] == "5_2" else allowed


def _flicc(row: Row) -> Allowed:
    return _claim(row["claim"]) if row["claim"] else {}


def _waterloo(row: Row) -> Allowed:
    stances = {"anti": ("oppose",), "pro": ("support", "neutral"), "news": ("neutral", "support")}
    allowed: Allowed = {"contrarian": ("yes",) if row["label"] == "anti" else ("no",)}
    return allowed | {"stance": stances[row["label"]]} if row["label"] in stances else allowed


def _model_labelled(row: Row) -> Allowed:
    allowed = _claim(row["claim"]) if row["claim"] else {}
    allowed |= {"stance": (row["stance"],), "hate": ("yes",) if row["hate"] == "1" else ("no",)}
    return allowed | {"hate_target": (row["hate_target"],)} if row["hate_target"] else allowed


def _general_abuse(row: Row, targets: tuple[str, ...]) -> Allowed:
    allowed: Allowed = {"hate": ("yes",), "hate_target": targets} if targets else {"hate": ("no",)}
    if _ABOUT_CLIMATE.search(row["text"]):
        return allowed
    return allowed | {"contrarian": ("no",), "stance": ("off_topic",)}


def _olid(row: Row) -> Allowed:
    targets = {
        "IND": ("individual",),
        "GRP": ("community", "organization"),
        "OTH": ("organization",),
    }
    return _general_abuse(row, targets.get(row["target"], ()))


def _hatexplain(row: Row) -> Allowed:
    if row["label"] == "offensive":  # holds both attacks and plain swearing
        return {}
    return _general_abuse(row, ("community",) if row["label"] == "hatespeech" else ())


SOURCES = {
    "cards": Source("people", _cards),
    "flicc": Source("people", _flicc),
    "expert_tweets": Source("people", lambda row: _claim(row["claim"])),
    "waterloo": Source("people", _waterloo, validation_share=0.08),
    "model_labelled_2022": Source("a model", _model_labelled),
    "olid": Source("people", _olid),
    "hatexplain": Source("people", _hatexplain),
}

# CARDS train kept every contrarian paragraph but only 2,866 of the 16,302 others.
CARDS_EXCESS_LOG_ODDS = math.log(16_302 / 2_866)


def load(folder: Path) -> list[Example]:
    """Read every source. No training row shares its words with a validation or test row."""
    examples = [example for name in SOURCES for example in _read(folder, name)]
    held_out = {_words(e.text) for e in examples if e.split != "train"}
    # FLICC tells 5_3 from 5_2 on paragraphs where CARDS does not, so its row replaces CARDS's.
    in_flicc = {_words(e.text) for e in examples if e.source == "flicc"}
    return [
        e
        for e in examples
        if e.split != "train"
        or not (
            (words := _words(e.text)) in held_out or (e.source == "cards" and words in in_flicc)
        )
    ]


def _read(folder: Path, name: str) -> list[Example]:
    path = folder / f"{name}.csv"
    if not path.is_file():
        raise UserError(f"{path} is missing. docs/model-card.md lists the files that --data needs.")
    source = SOURCES[name]
    examples = []
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            try:
                text, allowed = row["text"], source.translate(row)
            except KeyError as column:
                raise UserError(f"{path} has no column {column}.") from None
            split = row.get("split", "train")
            if split == "train" and _stable_fraction(text) < source.validation_share:
                split = "validation"
            if allowed and text.strip():
                examples.append(Example(name, split, text, allowed))
    return examples


def _words(text: str) -> str:
    return _NOT_A_LETTER.sub("", prepare(text).lower())


def _stable_fraction(text: str) -> float:
    return zlib.crc32(_words(text).encode()) / 2**32
