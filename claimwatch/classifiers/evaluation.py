"""Score a model on held-out rows, through the same call that labels posts."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass

from claimwatch.classifiers import scores
from claimwatch.classifiers.classifier import Classifier, Labels
from claimwatch.classifiers.corpus import SOURCES, Example
from claimwatch.classifiers.taxonomy import NO_CLAIM

Measure = Callable[[Sequence[Hashable], Sequence[Hashable]], float]

_MEASURES: dict[str, Measure] = {
    "macro_f1": scores.macro_f1,
    "accuracy": scores.accuracy,
    "share_error": scores.share_error,
}
_REPORTED = {
    "cards": [("detection", "macro_f1"), ("taxonomy", "macro_f1")],
    "waterloo": [("detection", "macro_f1"), ("detection", "share_error")],
    "expert_tweets": [("detection", "accuracy"), ("taxonomy", "accuracy")],
    "model_labelled_2022": [
        ("detection", "macro_f1"),
        ("detection", "share_error"),
        ("taxonomy", "macro_f1"),
        ("stance", "macro_f1"),
        ("hate", "macro_f1"),
        ("hate_target", "accuracy"),
    ],
    "olid": [("hate", "macro_f1")],
}
_ROWS_A_STEP = 1024


@dataclass(frozen=True)
class Score:
    set: str
    labelled_by: str
    task: str
    measure: str
    value: float
    rows: int
    low: float | None = None  # of a 95% interval
    high: float | None = None


def evaluate(
    classifier: Classifier, examples: Sequence[Example], on_progress: Callable[[int, int], None]
) -> Iterator[Score]:
    labels: list[Labels] = []
    for start in range(0, len(examples), _ROWS_A_STEP):
        labels += classifier.classify([e.text for e in examples[start : start + _ROWS_A_STEP]])
        on_progress(len(labels), len(examples))
    for source, reported in _REPORTED.items():
        rows = [
            _pairs(e, said) for e, said in zip(examples, labels, strict=True) if e.source == source
        ]
        for task, measure in reported:
            if pairs := [row[task] for row in rows if task in row]:
                value = _MEASURES[measure](*zip(*pairs, strict=True))
                yield Score(source, SOURCES[source].labelled_by, task, measure, value, len(pairs))


def _pairs(example: Example, said: Labels) -> dict[str, tuple[str, str | None]]:
    """The true and the predicted label of each task. A post left unscored counts as not flagged."""
    allowed = example.allowed
    pairs: dict[str, tuple[str, str | None]] = {}
    if "contrarian" in allowed:
        pairs["detection"] = (allowed["contrarian"][0], "yes" if said.contrarian else "no")
        claims, claim = allowed.get("claim", (NO_CLAIM,)), said.claim or NO_CLAIM
        if example.source == "cards" and claim == "5_3":  # which that set merges into 5_2
            claim = "5_2"
        pairs["taxonomy"] = (claims[0], claim)
    if "stance" in allowed:
        pairs["stance"] = (allowed["stance"][0], said.stance)
    if "hate" in allowed:
        pairs["hate"] = (allowed["hate"][0], "yes" if said.hate else "no")
    if "hate_target" in allowed and said.hate:
        pairs["hate_target"] = (allowed["hate_target"][0], said.hate_target)
    return pairs
