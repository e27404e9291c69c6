"""A stance for each pair of a frame and its words."""

from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np
from PIL import Image
from pydantic import BaseModel, ValidationError, model_validator

from claimwatch.classifiers import language
from claimwatch.classifiers.text import has_words
from claimwatch.errors import UserError
from claimwatch.progress import OnStep
from claimwatch.video import head
from claimwatch.video.encoders import Encoder, TextEncoder
from claimwatch.video.head import STANCES, Table
from claimwatch.video.sentences import speech_only

SHIPPED = Path(__file__).with_name("weights")
MODEL_FILE = "stance.json"

Weights = list[tuple[float, float, float]]

_TEXTS_A_STEP = 64
_FRAMES_A_STEP = 4
_UNKNOWN = dict.fromkeys(["stance", *(f"p_{stance}" for stance in STANCES)])


class Probe(BaseModel, frozen=True):
    encoder: Encoder
    weights: Weights

    def scores(self, inputs: Sequence[Any]) -> Table:
        """An input that is None scores 0."""
        scores = np.zeros((len(inputs), len(STANCES)))
        if present := [row for row, each in enumerate(inputs) if each is not None]:
            vectors = self.encoder.encode([inputs[row] for row in present])
            scores[present] = head.affine(vectors, np.array(self.weights))
        return scores


class StanceModel(BaseModel, frozen=True):
    version: str
    context: bool
    probes: list[Probe]
    fusion: Weights

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if len(self.fusion) != len(STANCES) * (len(self.probes) + self.context) + 1:
            raise ValueError("the fusion does not match the probes")
        return self

    @classmethod
    def load(cls, name: str = "default") -> Self:
        """`name` is "default", or a folder that `claimwatch train --video` wrote."""
        path = (SHIPPED if name == "default" else Path(name)) / MODEL_FILE
        try:
            return cls.model_validate_json(path.read_bytes())
        except (OSError, ValidationError):
            raise UserError(
                f"There is no stance model '{name}': {path} is missing or damaged. "
                "Name 'default', or a folder that `claimwatch train --video` wrote."
            ) from None

    def label(
        self,
        videos: Sequence[str],
        texts: Sequence[str],
        frames: Iterable[Image.Image | None],
        on_progress: OnStep = lambda done, total: None,
    ) -> list[dict[str, Any]]:
        """Each pair's `stance`, `p_support`, `p_neutral` and `p_oppose`. Frames are not kept.

        They are None if the words are not English, or if there are neither words nor a frame.
        """
        if not texts:
            return []
        readable = [text if _may_be_english(text) else None for text in texts]
        scores = [np.zeros((len(texts), len(STANCES))) for _ in self.probes]
        has_frame: list[bool] = []
        frames = iter(frames)

        def score(rows: slice, inputs: Sequence[Any], of_text: bool) -> None:
            for probe, table in zip(self.probes, scores, strict=True):
                if isinstance(probe.encoder, TextEncoder) == of_text:
                    table[rows] = probe.scores(inputs)
            on_progress((0 if of_text else len(texts)) + rows.start + len(inputs), 2 * len(texts))

        for first in range(0, len(texts), _TEXTS_A_STEP):
            rows = slice(first, first + _TEXTS_A_STEP)
            score(rows, readable[rows], of_text=True)
        for first in range(0, len(texts), _FRAMES_A_STEP):
            some = list(islice(frames, min(_FRAMES_A_STEP, len(texts) - first)))
            has_frame += [frame is not None for frame in some]
            score(slice(first, first + len(some)), some, of_text=False)

        inputs = head.fusion_inputs(scores, videos, texts, self.context)
        chances = head.probabilities(inputs, np.array(self.fusion))
        return [
            _labels(row) if text is not None and (seen or text.strip()) else _UNKNOWN
            for row, text, seen in zip(chances, readable, has_frame, strict=True)
        ]


def _may_be_english(text: str) -> bool:
    speech = speech_only(text)
    return not has_words(speech) or language.identify(speech) in (language.ENGLISH, None)


def _labels(chances: Table) -> dict[str, Any]:
    each = {f"p_{name}": round(float(p), 4) for name, p in zip(STANCES, chances, strict=True)}
    return {"stance": STANCES[chances.argmax()], **each}
