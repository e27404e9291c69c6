"""The trained part of a stance model, in two linear steps.

A probe turns one encoder's vector into three scores, which are 0 where it knows nothing. The
fusion weighs a pair's scores from every probe, and those of the words around it.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

STANCES = ("support", "neutral", "oppose")

Table = NDArray[np.float64]

_REACH = 10  # pairs on each side
_FADE = 2.0  # pairs, over which a neighbour's weight falls to 1/e
_DOUBT = 0.3  # shrinks the mean of a pair that has few neighbours


def affine(inputs: NDArray[np.floating], weights: Table) -> Table:
    """The last row of `weights` is the intercept."""
    result: Table = inputs @ weights[:-1] + weights[-1]
    return result


def neighbours(scores: Table, videos: Sequence[str], texts: Sequence[str]) -> Table:
    """The mean scores around each pair, in its own video. A video's pairs come in time order.

    A neighbour with the same words is left out, as it would only repeat the pair's own score.
    """
    video, text = _numbered(videos), _numbered(texts)
    order = np.argsort(video, kind="stable")
    total, weight = np.zeros_like(scores), np.full((len(scores), 1), _DOUBT)
    for distance in range(1, _REACH + 1):
        earlier, later = order[:-distance], order[distance:]
        counts = (video[earlier] == video[later]) & (text[earlier] != text[later])
        for here, there in ((earlier, later), (later, earlier)):
            total[here[counts]] += np.exp(-distance / _FADE) * scores[there[counts]]
            weight[here[counts]] += np.exp(-distance / _FADE)
    total /= weight
    return total


def fusion_inputs(
    scores: Sequence[Table], videos: Sequence[str], texts: Sequence[str], context: bool
) -> Table:
    """Only the first probe, which reads the words, is heard from the neighbours."""
    return np.hstack([*scores, neighbours(scores[0], videos, texts)] if context else scores)


def probabilities(inputs: Table, fusion: Table) -> Table:
    result: Table = softmax(affine(inputs, fusion), axis=1)
    return result


def _numbered(values: Sequence[str]) -> NDArray[np.int64]:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int64)
