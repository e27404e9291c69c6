"""What a student learns from: texts, and its teacher's answers for them."""

import json
import random
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from claimwatch.classifiers import catalogue, model
from claimwatch.classifiers.corpus import Corpus, invented
from claimwatch.classifiers.taxonomy import COLUMNS, HEADS
from claimwatch.classifiers.training import variants
from claimwatch.classifiers.training.recipe import Recipe
from claimwatch.progress import Progress

_TEXTS_A_STEP = {"cpu": 512, "cuda": 65_536}
_FEWEST_REMINDERS = 600
_MOST_REPEATS = 8
_LEFT_TO_OTHERS = 0.02  # of the probability, by a label


@dataclass(frozen=True)
class Lessons:
    texts: list[str]
    logits: NDArray[np.float32]


def gather(
    corpus: Corpus, recipe: Recipe, device: str, threads: int, cache: Path, progress: Progress
) -> Lessons:
    """This is the slowest part of distilling, so a run that resumes finds it in `cache`."""
    folder, teacher = catalogue.find(str(recipe.teacher))
    real = [example.prepared for example in corpus.train] + corpus.unlabelled
    key = sha256(repr((teacher.version, recipe.variants, recipe.seed, real)).encode()).hexdigest()
    if cache.exists() and (saved := torch.load(cache))["key"] == key:
        return Lessons(json.loads(saved["texts"]), saved["logits"].numpy())

    altered = variants.recombined(corpus, recipe.variants, recipe.seed)
    first = catalogue.find(str(folder / teacher.members[0]))[1] if teacher.members else teacher
    if altered and first.checkpoints:
        torch.manual_seed(recipe.seed)
        with progress("Rewording") as on_step:
            altered = variants.reworded(altered, first.checkpoints[0], device, on_step)
    texts = list(dict.fromkeys(real + altered))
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


def corrections(corpus: Corpus, recipe: Recipe, device: str, threads: int) -> Lessons:
    """The starting model's own answers, changed where a label says otherwise.

    Invented posts of every kind go with them, so that a small or one-sided file does not make the
    model forget the rest.
    """
    others = [example.prepared for example in invented()]
    random.Random(recipe.seed).shuffle(others)
    # A short file is repeated, or the model would hardly see it.
    rows = corpus.train * min(max(1, _FEWEST_REMINDERS // len(corpus.train)), _MOST_REPEATS)
    texts = [example.prepared for example in rows] + others[: max(_FEWEST_REMINDERS, len(rows))]
    p = model.load(*catalogue.find(recipe.encoder), device, threads).probabilities(texts)
    for row, example in enumerate(rows):
        for head, names in example.allowed.items():
            allowed, chances = np.isin(HEADS[head], names), p[row, COLUMNS[head]]
            if chances[~allowed].sum() > _LEFT_TO_OTHERS:
                chances[allowed] *= (1 - _LEFT_TO_OTHERS) / chances[allowed].sum()
                chances[~allowed] *= _LEFT_TO_OTHERS / chances[~allowed].sum()
    return Lessons(texts, np.log(p).astype(np.float32))
