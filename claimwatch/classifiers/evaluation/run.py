"""Put held-out rows through a model, by the same call that labels posts."""

import platform
import re
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from claimwatch.classifiers.catalogue import Scorecard
from claimwatch.classifiers.classifier import Classifier, Labels
from claimwatch.classifiers.corpus import Example
from claimwatch.classifiers.evaluation.tasks import (
    CASE_SETS,
    TASKS,
    scores_of_case,
    scores_of_labels,
)
from claimwatch.classifiers.hardware import Hardware
from claimwatch.classifiers.sets import RANDOM_POSTS
from claimwatch.classifiers.taxonomy import COLUMNS, HEADS
from claimwatch.progress import OnStep

TEXTS_A_STEP = 512
_CPU_INFO = Path("/proc/cpuinfo")


def evaluate(
    classifier: Classifier,
    examples: Sequence[Example],
    on_progress: OnStep = lambda done, total: None,
) -> Scorecard:
    """Each distinct text goes through the model once. The speed is true of a new Classifier."""
    case = [e for e in examples if e.source in CASE_SETS]
    prepared = list(dict.fromkeys(e.prepared for e in case))
    timed = dict.fromkeys(e.text for e in examples if e.source == RANDOM_POSTS)
    others = dict.fromkeys(e.text for e in examples if e.source in TASKS and e.text not in timed)
    done, total = 0, len(prepared) + len(others) + len(timed)

    def steps(texts: list[str]) -> Iterator[list[str]]:
        nonlocal done
        for start in range(0, len(texts), TEXTS_A_STEP):
            yield (step := texts[start : start + TEXTS_A_STEP])
            done += len(step)
            on_progress(done, total)

    def labels(texts: list[str]) -> Iterator[tuple[str, Labels]]:
        for step in steps(texts):
            yield from zip(step, classifier.classify(step), strict=True)

    p = {
        text: row
        for step in steps(prepared)
        for text, row in zip(step, classifier.model.probabilities(step), strict=True)
    }
    said = dict(labels(list(others)))
    started = time.perf_counter()  # by now, all that loads on first use has loaded
    said.update(labels(list(timed)))
    seconds = time.perf_counter() - started
    guesses = [HEADS[e.source][p[e.prepared][COLUMNS[e.source]].argmax()] for e in case]
    return Scorecard(
        version=classifier.version,
        hardware=_hardware(),
        posts_a_second=round(len(timed) / seconds, 1) if timed else None,
        scores=scores_of_labels(examples, said) + scores_of_case(case, guesses),
    )


def processor() -> str:
    named = _CPU_INFO.exists() and re.search(r"model name\s*: (.+)", _CPU_INFO.read_text())
    return named[1] if named else platform.machine()


def _hardware() -> str:
    hardware = Hardware()
    if hardware.torch_device() == "cpu":
        return f"{processor()}, {hardware.threads} thread{'s' * (hardware.threads > 1)}"
    import torch

    return str(torch.cuda.get_device_name())
