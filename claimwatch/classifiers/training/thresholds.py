"""Choose the decision thresholds on validation rows, with the quantised model."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from claimwatch.classifiers import scores
from claimwatch.classifiers.classifier import Thresholds
from claimwatch.classifiers.corpus import Example
from claimwatch.classifiers.encoder import Encoder
from claimwatch.classifiers.taxonomy import STANCES
from claimwatch.classifiers.text import prepare

_CANDIDATES = np.arange(5, 96) / 100
_NEIGHBOURS = 5  # candidates on each side that a score is averaged with, so that luck does not pick
_RANDOM_POSTS = "model_labelled_2022"  # the one set sampled as a monitor meets posts
_ON_TOPIC_KEPT = 0.995


def choose(encoder: Encoder, validation: Sequence[Example]) -> Thresholds:
    p = encoder.probabilities([prepare(example.text) for example in validation])

    def curve(head: str, source: str, share_weight: float) -> NDArray[np.float64]:
        """Macro F1 at each candidate, less a part of the error in the share."""
        rows = [i for i, e in enumerate(validation) if e.source == source and head in e.allowed]
        truth = [validation[row].allowed[head][0] for row in rows]
        guesses = (np.where(p[head][rows, 1] >= cut, "yes", "no").tolist() for cut in _CANDIDATES)
        return np.array(
            [
                scores.macro_f1(truth, guess) - share_weight * abs(scores.share_error(truth, guess))
                for guess in guesses
            ]
        )

    sources = sorted({e.source for e in validation if "contrarian" in e.allowed})
    on_topic = [
        row
        for row, e in enumerate(validation)
        if e.source == _RANDOM_POSTS and e.allowed["stance"] != ("off_topic",)
    ]
    off_topic = np.quantile(p["stance"][on_topic, STANCES.index("off_topic")], _ON_TOPIC_KEPT)
    return Thresholds(
        contrarian=_best(np.mean([curve("contrarian", s, s == _RANDOM_POSTS) for s in sources], 0)),
        hate=_best(curve("hate", _RANDOM_POSTS, 1)),
        off_topic=round(max(0.5, float(off_topic)), 2),
    )


def _best(curve: NDArray[np.float64]) -> float:
    smooth = np.convolve(curve, np.ones(2 * _NEIGHBOURS + 1), mode="valid")
    return float(_CANDIDATES[_NEIGHBOURS + smooth.argmax()])
