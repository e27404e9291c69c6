"""What a student learns from: texts, and its teacher's answers for them."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from claimwatch.classifiers import catalogue, model
from claimwatch.classifiers.corpus import Corpus
from claimwatch.classifiers.training import variants
from claimwatch.classifiers.training.recipe import Progress, Recipe

_TEXTS_A_STEP = {"cpu": 512, "cuda": 65_536}


@dataclass(frozen=True)
class Lessons:
    texts: list[str]
    logits: NDArray[np.float32]


def gather(
    corpus: Corpus, recipe: Recipe, device: str, threads: int, cache: Path, progress: Progress
) -> Lessons:
    """This is the slowest part of distilling, so a run that resumes finds it in `cache`."""
    folder, teacher = catalogue.find(str(recipe.teacher))
    key = repr((teacher.version, recipe.variants, len(corpus.train), len(corpus.unlabelled)))
    if cache.exists() and (saved := torch.load(cache))["key"] == key:
        return Lessons(json.loads(saved["texts"]), saved["logits"].numpy())

    altered = variants.recombined(corpus, recipe.variants, recipe.seed)
    first = catalogue.find(str(folder / teacher.members[0]))[1] if teacher.members else teacher
    if altered and first.checkpoints:
        torch.manual_seed(recipe.seed)
        with progress("Rewording") as on_step:
            altered = variants.reworded(altered, first.checkpoints[0], device, on_step)
    texts = list(dict.fromkeys([e.prepared for e in corpus.train] + corpus.unlabelled + altered))
    loaded = model.load(folder, teacher, device, threads)
    answers = []
    with progress("Asking the teacher") as on_step:
        for start in range(0, len(texts), size := _TEXTS_A_STEP[device]):
            answers.append(loaded.probabilities(texts[start : start + size]))
            on_step(start + len(answers[-1]), len(texts))
    logits = np.log(np.concatenate(answers)).astype(np.float32)
    partial = cache.with_suffix(".partial")
    torch.save({"key": key, "texts": json.dumps(texts), "logits": torch.tensor(logits)}, partial)
    partial.replace(cache)
    return Lessons(texts, logits)
