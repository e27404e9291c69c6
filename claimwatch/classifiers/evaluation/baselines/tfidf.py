"""TF-IDF with logistic regression, on the rows that claimwatch's own models are trained on."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from claimwatch.classifiers.catalogue import Scorecard
from claimwatch.classifiers.classifier import Labels
from claimwatch.classifiers.corpus import Corpus, Example
from claimwatch.classifiers.evaluation.baselines import TFIDF
from claimwatch.classifiers.evaluation.run import processor
from claimwatch.classifiers.evaluation.tasks import TASKS, scores_of_labels
from claimwatch.classifiers.scores import macro_f1
from claimwatch.classifiers.sets import RANDOM_POSTS
from claimwatch.classifiers.taxonomy import COLUMNS, HEADS, NO_CLAIM, OUTPUTS, column
from claimwatch.classifiers.training import thresholds
from claimwatch.progress import OnStep

_HEADS = ("source", "contrarian", "claim", "stance", "hate", "hate_target")
_CALIBRATED = ("contrarian", "stance", "hate")
_INVERSE_PENALTIES = (2.0, 10.0)


def evaluate(corpus: Corpus, examples: Sequence[Example], on_progress: OnStep) -> Scorecard:
    """It is calibrated and given thresholds on validation rows, as those models are."""
    examples = [e for e in examples if e.source in TASKS]
    unseen = [*corpus.validation, *examples]
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    train = words.fit_transform(e.prepared for e in corpus.train)
    features = words.transform(e.prepared for e in unseen)
    p = np.zeros((len(unseen), OUTPUTS))
    logits: dict[str, Any] = {}
    for done, head in enumerate(_HEADS, 1):
        rows, labels = _labelled(corpus.train, head)
        checked, truth = _labelled(corpus.validation, head, judging=True)
        fitted = [_regression(c).fit(train[rows], labels) for c in _INVERSE_PENALTIES]
        model = max(fitted, key=lambda each: macro_f1(truth, each.predict(features[checked])))
        classes = model.classes_
        logits[head] = np.log(model.predict_proba(features) + 1e-9)
        chances = softmax(logits[head], axis=1)
        if head in _CALIBRATED:
            # Each set has its own share of contrarian rows, so which set a text reads like counts.
            inputs = np.hstack([logits[head], logits["source"]])
            calibration = LogisticRegression(max_iter=1000).fit(inputs[checked], truth)
            classes, chances = calibration.classes_, calibration.predict_proba(inputs)
        p[:, [column(head, name) for name in classes]] = chances
        on_progress(done, len(_HEADS))
    cut = thresholds.choose(p[: len(corpus.validation)], corpus.validation)
    said = {
        e.text: _labels(row, cut.contrarian, cut.hate)
        for e, row in zip(examples, p[len(corpus.validation) :], strict=True)
    }
    return Scorecard(version=TFIDF, hardware=processor(), scores=scores_of_labels(examples, said))


def _regression(inverse_penalty: float) -> Any:
    return OneVsRestClassifier(
        LogisticRegression(C=inverse_penalty, solver="liblinear", dual=True, random_state=0)
    )


def _labelled(
    examples: Sequence[Example], head: str, judging: bool = False
) -> tuple[list[int], list[str]]:
    """The rows with one label for the head, and those labels."""
    found = {}
    for row, e in enumerate(examples):
        if head == "source":
            found[row] = e.source if e.source in HEADS[head] else "other"
        elif judging and head == "stance" and e.source != RANDOM_POSTS:
            continue  # other sets only imply a stance
        elif len(names := e.allowed.get(head, ())) == 1 or (names and head == "claim"):
            found[row] = names[0]
    return list(found), list(found.values())


def _labels(p: Any, contrarian_cut: float, hate_cut: float) -> Labels:
    best = {head: HEADS[head][p[COLUMNS[head]].argmax()] for head in _HEADS}
    chance = float(p[column("contrarian", "yes")])
    hate = bool(p[column("hate", "yes")] >= hate_cut)
    return Labels(
        model=TFIDF,
        p_contrarian=chance,
        contrarian=chance >= contrarian_cut,
        claim=best["claim"] if chance >= contrarian_cut else NO_CLAIM,
        stance=best["stance"],
        hate=hate,
        hate_target=best["hate_target"] if hate else None,
    )
