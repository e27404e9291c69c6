"""How much each labelled set counts in training."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from claimwatch.classifiers.corpus import ADDED, Example
from claimwatch.classifiers.sets import Allowed
from claimwatch.classifiers.taxonomy import HEADS
from claimwatch.classifiers.training.losses import FromLabels

# Crowd labels are noisy, and the general abuse sets have other definitions than ours.
_WEIGHTS = {"olid": 0.5, "hatexplain": 0.5, "gwsd": 0.5, "crowdflower_warming": 0.4}
_WEIGHTS |= {"expert_tweets": 2.0, "cards": 1.8}
# Large and easy groups are drawn afresh each epoch, so that they do not crowd out the rest.
_CHANCES = {"olid": 0.2, "hatexplain": 0.15, "crowdflower_warming": 0.5, ADDED: 0.55}
# CARDS train kept every contrarian paragraph but only 2,866 of the 16,302 others.
_CARDS_EXCESS_LOG_ODDS = math.log(16_302 / 2_866)


def mix(examples: Sequence[Example]) -> tuple[list[str], FromLabels, NDArray[np.float64]]:
    """Distinct texts, the loss on them, and each one's chance to be in an epoch.

    A text in several sets gets the labels of all. Where they differ, the later one's count.
    """
    labels: dict[str, Allowed] = {}
    last: dict[str, Example] = {}
    for example in examples:
        labels[example.prepared] = labels.get(example.prepared, {}) | example.allowed
        last[example.prepared] = example
    rows = last.values()
    loss = FromLabels(
        [labels[e.prepared] | _source(e.source) for e in rows],
        [_WEIGHTS.get(e.source, 1.0) for e in rows],
        [_CARDS_EXCESS_LOG_ODDS * (e.source == "cards") for e in rows],
    )
    return list(last), loss, np.array([_chance(e) for e in rows])


def _source(name: str) -> Allowed:
    if name == "flicc":  # a third of it is from CARDS
        return {}
    return {"source": (name if name in HEADS["source"] else "other",)}


def _chance(example: Example) -> float:
    if example.source == "waterloo" and example.allowed["contrarian"] == ("no",):
        return 0.55
    return _CHANCES.get(example.source, 1.0)
