"""The models of Z-AGI Labs' paper on CASE 2024, each trained for each of the three sub-tasks."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import lightgbm
import numpy as np
from catboost import CatBoostClassifier, Pool
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.utils.class_weight import compute_sample_weight
from xgboost import XGBClassifier

from claimwatch.classifiers.catalogue import Scorecard
from claimwatch.classifiers.corpus import Example
from claimwatch.classifiers.evaluation.baselines import lstm
from claimwatch.classifiers.evaluation.run import processor
from claimwatch.classifiers.evaluation.tasks import CASE_SETS, scores_of_case
from claimwatch.classifiers.hardware import Hardware
from claimwatch.classifiers.scores import macro_f1
from claimwatch.classifiers.text import prepare
from claimwatch.errors import UserError
from claimwatch.progress import OnStep

_HASHTAG = re.compile(r"#\w+")
_TERMS = 3000
_ROUNDS, _PATIENCE, _RATE = 300, 20, 0.15  # of boosting, which stops on the validation loss

Numbers = NDArray[np.int64]  # of classes


def segmented(text: str) -> str:
    """The tweet without its hashtags, a separator, and then the hashtags as words."""
    tags = " ".join(_HASHTAG.findall(text))
    return f"{prepare(_HASHTAG.sub(' ', text))} [SEP] {prepare(tags)}".lower().strip()


@dataclass
class SubTask:
    """The labels of the rows to be scored are kept from every model."""

    train: list[Example]
    validation: list[Example]
    scored: list[Example]

    @cached_property
    def classes(self) -> list[str]:
        return sorted({e.allowed[e.source][0] for e in self.train + self.validation})

    @cached_property
    def labels(self) -> list[Numbers]:
        """Of train and validation."""
        return [
            np.array([self.classes.index(e.allowed[e.source][0]) for e in rows])
            for rows in (self.train, self.validation)
        ]

    @cached_property
    def texts(self) -> list[list[str]]:
        parts = (self.train, self.validation, self.scored)
        return [[segmented(e.text) for e in rows] for rows in parts]

    @cached_property
    def features(self) -> list[Any]:
        words = TfidfVectorizer(ngram_range=(1, 2), max_features=_TERMS, sublinear_tf=True)
        words.fit(self.texts[0])
        return [words.transform(texts).astype(np.float32) for texts in self.texts]


def evaluate(
    train: Sequence[Example],
    validation: Sequence[Example],
    scored: Sequence[Example],
    on_progress: OnStep,
) -> Iterator[Scorecard]:
    """`train` is CASE's own, with its copies of held-out rows, as the paper had it."""
    tasks = []
    for name in CASE_SETS:
        parts = [[e for e in rows if e.source == name] for rows in (train, validation, scored)]
        if not all(parts):
            raise UserError(f"{name}.csv needs train, validation and test rows.")
        tasks.append(SubTask(*parts))
    rows, done = [e for task in tasks for e in task.scored], 0
    for name, model in MODELS.items():
        guesses: list[str] = []
        for task in tasks:
            guesses += [task.classes[number] for number in model(task)]
            on_progress(done := done + 1, len(MODELS) * len(tasks))
        yield Scorecard(version=name, hardware=processor(), scores=scores_of_case(rows, guesses))


def _tuned(candidates: Callable[[Any], list[tuple[Any, Any]]], task: SubTask) -> Numbers:
    """Try each candidate with and without class weights, and keep the best on validation."""
    (train, validation, scored), (labels, truth) = task.features, task.labels
    fitted = [
        model.fit(train, labels, sample_weight=compute_sample_weight(weights, labels), **options)
        for weights in (None, "balanced")
        for model, options in candidates((validation, truth, compute_sample_weight(weights, truth)))
    ]
    best = max(fitted, key=lambda m: macro_f1(truth.tolist(), m.predict(validation).ravel()))
    return np.ravel(best.predict(scored))


def _logistic_regression(_: Any) -> list[tuple[Any, Any]]:
    return [(LogisticRegression(C=c, max_iter=1000), {}) for c in (0.3, 1, 3, 10)]


def _naive_bayes(_: Any) -> list[tuple[Any, Any]]:
    return [(MultinomialNB(alpha=alpha), {}) for alpha in (0.03, 0.1, 0.3, 1)]


def _random_forest(_: Any) -> list[tuple[Any, Any]]:
    forest = partial(RandomForestClassifier, random_state=0, n_jobs=Hardware().threads)
    return [(forest(min_samples_leaf=rows), {}) for rows in (1, 3)]


def _xgboost(watched: Any) -> list[tuple[Any, Any]]:
    features, truth, weights = watched
    model = XGBClassifier(
        n_estimators=_ROUNDS,
        learning_rate=_RATE,
        early_stopping_rounds=_PATIENCE,
        max_depth=4,
        max_bin=16,
        colsample_bytree=0.5,
        n_jobs=Hardware().threads,
    )
    options = {"eval_set": [(features, truth)], "sample_weight_eval_set": [weights]}
    return [(model, options | {"verbose": False})]


def _lightgbm(watched: Any) -> list[tuple[Any, Any]]:
    features, truth, weights = watched
    model = lightgbm.LGBMClassifier(
        n_estimators=_ROUNDS,
        learning_rate=_RATE,
        early_stopping_round=_PATIENCE,
        num_leaves=15,
        min_child_samples=5,
        max_bin=16,
        colsample_bytree=0.5,
        random_state=0,
        n_jobs=Hardware().threads,
        verbose=-1,
    )
    return [(model, {"eval_X": features, "eval_y": truth, "eval_sample_weight": [weights]})]


def _catboost(watched: Any) -> list[tuple[Any, Any]]:
    features, truth, weights = watched
    model = CatBoostClassifier(
        iterations=_ROUNDS,
        learning_rate=_RATE,
        early_stopping_rounds=_PATIENCE,
        depth=4,
        border_count=16,
        thread_count=Hardware().threads,
        allow_writing_files=False,
        verbose=False,
    )
    return [(model, {"eval_set": Pool(features, truth, weight=weights)})]


def _phrase_alone(task: SubTask) -> Numbers:
    """Not the paper's: the commonest label of training rows with the phrase, or without it."""
    counts: dict[bool, Counter[int]] = {True: Counter(), False: Counter()}
    for e, label in zip(task.train, task.labels[0].tolist(), strict=True):
        counts["fooled_phrase" in e.marks][label] += 1
    seen = (counts["fooled_phrase" in e.marks] or counts[False] for e in task.scored)
    return np.array([each.most_common(1)[0][0] for each in seen])


MODELS: dict[str, Callable[[SubTask], Numbers]] = {
    "phrase_alone": _phrase_alone,
    "logistic_regression": partial(_tuned, _logistic_regression),
    "naive_bayes": partial(_tuned, _naive_bayes),
    "random_forest": partial(_tuned, _random_forest),
    "xgboost": partial(_tuned, _xgboost),
    "lightgbm": partial(_tuned, _lightgbm),
    "catboost": partial(_tuned, _catboost),
    "bilstm": lambda task: lstm.guesses(task.texts, task.labels, len(task.classes)),
}
