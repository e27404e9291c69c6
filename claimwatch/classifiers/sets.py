"""The labelled sets, and how each one's labels translate into this project's."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from claimwatch.classifiers.taxonomy import CLAIMS, NO_CLAIM

Row = Mapping[str, str]
# For each head, the classes that the source's label allows. Sources draw their lines in different
# places, so a label may allow several; a head that is absent is unknown.
Allowed = dict[str, tuple[str, ...]]

_ABOUT_CLIMATE = re.compile(r"climate|warming|carbon|fossil|energy|\bepa\b|environment", re.I)
_STANCE_LETTERS = {"s": "support", "o": "oppose", "n": "neutral", "x": "off_topic"}
_TARGET_LETTERS = {"i": "individual", "g": "organization", "c": "community"}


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
    allowed = _general_abuse(row, targets.get(row["target"], ()))
    if row["target"] and row.get("split", "train") == "train":
        del allowed["hate"]  # its insults include plain criticism, so they only teach the target
    return allowed


def _hatexplain(row: Row) -> Allowed:
    if row["label"] == "offensive":  # holds both attacks and plain swearing
        return {}
    return _general_abuse(row, ("community",) if row["label"] == "hatespeech" else ())


def _belief(answers: dict[str, str]) -> Callable[[Row], Allowed]:
    return lambda row: {"contrarian": (answers[row["label"]],)} if row["label"] in answers else {}


def _case(head: str) -> Callable[[Row], Allowed]:
    return lambda row: {head: (row["label"],)}


def from_letters(row: Row) -> Allowed:
    """The short labels of the files in training/data, which its README explains."""
    allowed = {} if row["claim"] == "?" else _claim(row["claim"].replace("0", NO_CLAIM))
    allowed |= {"stance": (_STANCE_LETTERS[row["stance"]],)}
    if row["hate"] == "-":
        return allowed | {"hate": ("no",)}
    return allowed | {"hate": ("yes",), "hate_target": (_TARGET_LETTERS[row["hate"]],)}


RANDOM_POSTS = "model_labelled_2022"  # the one set sampled as a monitor meets posts
OWN = "own"  # the source of a team's own labelled file
# Columns of CASE's files. A row holds the one phrase that dominates it, or has a copy in train.
CASE_MARKS = ("fooled_phrase", "dup_in_train")

SOURCES = {
    "cards": Source("people", _cards),
    "flicc": Source("people", _flicc),
    "expert_tweets": Source("people", lambda row: _claim(row["claim"])),
    "waterloo": Source("people", _waterloo, validation_share=0.08),
    "gwsd": Source("people", _belief({"agree": "no", "disagree": "yes"})),
    "crowdflower_warming": Source("people", _belief({"yes": "no", "no": "yes"})),
    "olid": Source("people", _olid),
    "hatexplain": Source("people", _hatexplain),
    "case_target": Source("people", _case("case_target")),
    "case_hate": Source("people", _case("case_hate")),
    "case_stance": Source("people", _case("case_stance")),
    RANDOM_POSTS: Source("a model", _model_labelled),
}
