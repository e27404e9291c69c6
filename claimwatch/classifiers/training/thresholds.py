"""Choose the decision thresholds on validation rows, with the quantised model."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from claimwatch.classifiers import scores
from claimwatch.classifiers.catalogue import Thresholds
from claimwatch.classifiers.corpus import Example
from claimwatch.classifiers.model import Probabilities
from claimwatch.classifiers.sets import RANDOM_POSTS
from claimwatch.classifiers.taxonomy import column

_CANDIDATES = np.arange(5, 96) / 100
_NEIGHBOURS = 5  # candidates on each side that a score is averaged with, so that luck does not pick
_ON_TOPIC_KEPT = 0.995
_SHARE_NOISE = 0.01


def choose(p: Probabilities, validation: Sequence[Example]) -> Thresholds:
    def curve(head: str, source: str, share_weight: float) -> NDArray[np.float64]:
        rows = [i for i, e in enumerate(validation) if e.source == source and head in e.allowed]
        truth = [validation[row].allowed[head][0] for row in rows]
        chances = p[rows, column(head, "yes")]
        guesses = (np.where(chances >= cut, "yes", "no").tolist() for cut in _CANDIDATES)
        return np.array([_worth(truth, guess, share_weight) for guess in guesses])

    sources = sorted({e.source for e in validation if "contrarian" in e.allowed})
    on_topic = [
        row
        for row, e in enumerate(validation)
        if e.source == RANDOM_POSTS and e.allowed["stance"] != ("off_topic",)
    ]
    off_topic = np.quantile(p[on_topic, column("stance", "off_topic")], _ON_TOPIC_KEPT)
    return Thresholds(
        contrarian=_best(np.mean([curve("contrarian", s, s == RANDOM_POSTS) for s in sources], 0)),
        hate=_best(curve("hate", RANDOM_POSTS, 1)),
        off_topic=round(max(0.5, float(off_topic)), 2),
    )


def _worth(truth: list[str], guess: list[str], share_weight: float) -> float:
    """Macro F1, less the error in the share beyond what a sample of this size shows by chance."""
    error = max(0, abs(scores.share_error(truth, guess)) - _SHARE_NOISE)
    return scores.macro_f1(truth, guess) - share_weight * error


def _best(curve: NDArray[np.float64]) -> float:
    smooth = np.convolve(curve, np.ones(2 * _NEIGHBOURS + 1), mode="valid")
    return float(_CANDIDATES[_NEIGHBOURS + smooth.argmax()])
