"""Augmented CARDS: is a post contrarian, and if so which claim; and its stance and hate."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from claimwatch.classifiers import language
from claimwatch.classifiers.encoder import GRAPH_FILE, TOKENIZER_FILE, Encoder
from claimwatch.classifiers.taxonomy import HEADS, NO_CLAIM, STANCES
from claimwatch.classifiers.text import has_words, prepare
from claimwatch.errors import UserError

SHIPPED = Path(__file__).with_name("weights")
MANIFEST_FILE = "model.json"
_OFF_TOPIC = STANCES.index("off_topic")


@dataclass(frozen=True)
class Thresholds:
    contrarian: float
    hate: float
    off_topic: float


@dataclass(frozen=True, kw_only=True)
class Labels:
    """What one model says of one text. None is unknown, and never means "no"."""

    language: str | None = None
    p_contrarian: float | None = None
    contrarian: bool | None = None
    claim: str | None = None
    stance: str | None = None
    hate: bool | None = None
    hate_target: str | None = None
    not_scored: str | None = None  # why `contrarian` is None: empty, language or off_topic
    model: str


class Classifier:
    def __init__(self, model: str = "default", threads: int | None = None) -> None:
        """`model` is "default", or a folder that `claimwatch train` wrote."""
        folder = SHIPPED if model == "default" else Path(model)
        for name in (MANIFEST_FILE, GRAPH_FILE, TOKENIZER_FILE):
            if not (folder / name).is_file():
                raise UserError(
                    f"There is no model '{model}': {folder / name} is missing. "
                    "--model takes 'default', or a folder that `claimwatch train` wrote."
                )
        manifest = json.loads((folder / MANIFEST_FILE).read_text("utf-8"))
        self.version: str = manifest["version"]
        self._thresholds = Thresholds(**manifest["thresholds"])
        self._encoder = Encoder(folder, threads)

    def classify(self, texts: Sequence[str]) -> list[Labels]:
        """Labels for each raw text, in order. They depend on that text alone."""
        return self.classify_prepared([prepare(text) for text in texts])

    def classify_prepared(self, texts: Sequence[str]) -> list[Labels]:
        """The same, for a caller that already has each text's `prepare`."""
        labels = {}
        readable = {}
        for text in dict.fromkeys(texts):
            if not has_words(text):
                labels[text] = Labels(model=self.version, not_scored="empty")
            elif (code := language.identify(text)) in (language.ENGLISH, None):
                readable[text] = code
            else:
                labels[text] = Labels(model=self.version, language=code, not_scored="language")
        heads = self._encoder.probabilities(list(readable))
        for row, (text, code) in enumerate(readable.items()):
            labels[text] = self._decide({head: heads[head][row] for head in HEADS}, code)
        return [labels[text] for text in texts]

    def _decide(self, p: dict[str, NDArray[np.float64]], code: str | None) -> Labels:
        p_contrarian = float(p["contrarian"][1])
        contrarian = p_contrarian >= self._thresholds.contrarian
        hate = bool(p["hate"][1] >= self._thresholds.hate)
        target = HEADS["hate_target"][p["hate_target"].argmax()] if hate else None
        if not contrarian and p["stance"][_OFF_TOPIC] >= self._thresholds.off_topic:
            return Labels(
                model=self.version,
                language=code,
                not_scored="off_topic",
                stance="off_topic",
                hate=hate,
                hate_target=target,
            )
        return Labels(
            model=self.version,
            language=code,
            p_contrarian=round(p_contrarian, 4),
            contrarian=contrarian,
            claim=HEADS["claim"][p["claim"].argmax()] if contrarian else NO_CLAIM,
            stance=STANCES[p["stance"][:_OFF_TOPIC].argmax()],
            hate=hate,
            hate_target=target,
        )
