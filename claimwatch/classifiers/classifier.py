"""Augmented CARDS: is a post contrarian, and if so which claim; and its stance and hate."""

from collections import ChainMap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import islice

import numpy as np
from typing_extensions import TypedDict  # before Python 3.12, pydantic takes no other

from claimwatch.classifiers import catalogue, reading
from claimwatch.classifiers.hardware import Hardware
from claimwatch.classifiers.model import Probabilities, load
from claimwatch.classifiers.taxonomy import COLUMNS, HEADS, NO_CLAIM, STANCES, column
from claimwatch.errors import needs_extra

_RUNNERS_UP = 2
_REMEMBERED = 16_000  # the fewest texts whose labels are kept: most reposts follow the post soon


class RunnerUp(TypedDict):
    claim: str
    p: float


@dataclass(frozen=True, kw_only=True)
class Labels:
    """What one model says of one text. None is unknown, and never means "no"."""

    language: str | None = None
    p_contrarian: float | None = None
    contrarian: bool | None = None
    claim: str | None = None
    p_claim: float | None = None  # given that the post is contrarian, as are the runners-up's
    runners_up: tuple[RunnerUp, ...] | None = None
    stance: str | None = None
    hate: bool | None = None
    hate_target: str | None = None
    not_scored: str | None = None  # why `contrarian` is None: empty, language or off_topic
    model: str


class Classifier:
    def __init__(self, model: str = "default") -> None:
        """`model` is "default", "accurate", "paper", or a folder that `claimwatch train` wrote."""
        folder, manifest = catalogue.find(model)
        hardware = Hardware()
        device, threads = hardware.torch_device(), hardware.threads
        self.version = catalogue.version_of(model)
        self._two_stages = None
        if manifest.kind == "paper":
            with needs_extra("torch", "The paper's model"):
                from claimwatch.classifiers.engines.paper import TwoStages

            threshold = manifest.thresholds.contrarian
            with catalogue.loading(folder):
                self._two_stages = TwoStages(manifest.checkpoints, device, threshold)
            folder, manifest = catalogue.find("default")  # for stance, hate and topic
            manifest.thresholds.contrarian = threshold
        self.model = load(folder, manifest, device, threads)
        self._thresholds = manifest.thresholds
        self._readers = max(1, threads - 1) if device == "cuda" else 1
        self._recent: ChainMap[bytes, Labels] = ChainMap()

    def classify(self, texts: Sequence[str]) -> list[Labels]:
        """Labels for each raw text, in order. They depend on that text alone."""
        return self.begin(texts)()

    def begin(self, texts: Sequence[str]) -> Callable[[], list[Labels]]:
        """Read the texts now. The result runs the model on them, once, in any thread."""
        keys = {text: _digest(text) for text in texts}
        said = {text: labels for text, key in keys.items() if (labels := self._recent.get(key))}
        new = [text for text in keys if text not in said]
        parts = reading.read_ahead(self.model.tokenizer_file, new, self._readers)

        def finish() -> list[Labels]:
            waiting = iter(new)
            for read in parts:
                part = list(islice(waiting, len(read.prepared)))
                said.update(zip(part, self._label(part, read), strict=True))
            if len(latest := self._recent.maps[0]) > _REMEMBERED:
                self._recent = ChainMap({}, latest)
            self._recent.maps[0].update((keys[text], labels) for text, labels in said.items())
            return [said[text] for text in texts]

        return finish

    def _label(self, texts: Sequence[str], read: reading.Reading) -> list[Labels]:
        p = self.model.probabilities([read.prepared[n] for n in read.readable], read.windows)
        if self._two_stages:
            self._two_stages.overwrite(p, [texts[n] for n in read.readable])
        decided = self._decide(p, [read.languages[n] for n in read.readable])
        labels = dict(zip(read.readable, decided, strict=True))
        return [
            labels.get(number)
            or Labels(model=self.version, language=code, not_scored="language" if code else "empty")
            for number, code in enumerate(read.languages)
        ]

    def _decide(self, p: Probabilities, languages: list[str | None]) -> list[Labels]:
        p_contrarian = p[:, column("contrarian", "yes")]
        contrarian = p_contrarian >= self._thresholds.contrarian
        off_topic = p[:, column("stance", "off_topic")] >= self._thresholds.off_topic
        hate = p[:, column("hate", "yes")] >= self._thresholds.hate
        targets = np.take(HEADS["hate_target"], p[:, COLUMNS["hate_target"]].argmax(axis=1))
        on_topic_stances = p[:, COLUMNS["stance"]][:, : STANCES.index("off_topic")]
        claims = iter(_ranked_claims(p[contrarian]))
        labels = []
        for code, chance, flagged, unscored, stance, hateful, target in zip(
            languages,
            p_contrarian.round(4).tolist(),
            contrarian.tolist(),
            (off_topic & ~contrarian).tolist(),
            np.take(STANCES, on_topic_stances.argmax(axis=1)).tolist(),
            hate.tolist(),
            targets.tolist(),
            strict=True,
        ):
            best, *others = next(claims) if flagged else (None,)
            labels.append(
                Labels(
                    model=self.version,
                    language=code,
                    p_contrarian=None if unscored else chance,
                    contrarian=None if unscored else flagged,
                    claim=None if unscored else best["claim"] if best else NO_CLAIM,
                    p_claim=best["p"] if best else None,
                    runners_up=None if unscored else tuple(filter(None, others)),
                    stance="off_topic" if unscored else stance,
                    hate=hateful,
                    hate_target=target if hateful else None,
                    not_scored="off_topic" if unscored else None,
                )
            )
        return labels


def _ranked_claims(p: Probabilities) -> list[list[RunnerUp]]:
    chances = p[:, COLUMNS["claim"]]
    order = np.argsort(-chances, axis=1, kind="stable")[:, : 1 + _RUNNERS_UP]
    return [
        [{"claim": claim, "p": chance} for claim, chance in zip(*row, strict=True)]
        for row in zip(
            np.take(HEADS["claim"], order).tolist(),
            np.take_along_axis(chances, order, axis=1).round(4).tolist(),
            strict=True,
        )
    ]


def _digest(text: str) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
