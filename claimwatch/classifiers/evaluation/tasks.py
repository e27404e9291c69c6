"""What each set is asked, and the scores that follow from a model's answers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import combinations

from claimwatch.classifiers.catalogue import Score
from claimwatch.classifiers.classifier import Labels
from claimwatch.classifiers.corpus import Example
from claimwatch.classifiers.evaluation import measures
from claimwatch.classifiers.evaluation.measures import Confusion, Estimate, Pair
from claimwatch.classifiers.sets import CASE_MARKS, OWN, RANDOM_POSTS, SOURCES
from claimwatch.classifiers.taxonomy import NO_CLAIM

_EVERY_TASK = ("detection", "taxonomy", "stance", "hate", "hate_target")
# A set is scored on what its labellers were asked, and not on what training infers from that.
TASKS = {
    "cards": ("detection", "taxonomy"),
    "waterloo": ("detection",),
    "expert_tweets": ("detection", "taxonomy"),
    "gwsd": ("detection",),
    "olid": ("hate", "hate_target"),
    RANDOM_POSTS: _EVERY_TASK,
    OWN: _EVERY_TASK,
}
CASE_SETS = ("case_hate", "case_target", "case_stance")  # each has a head of the same name
CASE_SUBSETS = [left for size in range(3) for left in combinations(CASE_MARKS, size)]

Measured = tuple[str, str | None, Estimate | None]  # the measure, the label, and the result


def scores_of_labels(examples: Sequence[Example], said: Mapping[str, Labels]) -> list[Score]:
    """`said` is by raw text."""
    scores: list[Score] = []
    for source, tasks in TASKS.items():
        rows = [(e, said[e.text]) for e in examples if e.source == source]
        answered = [_pairs(*row) for row in rows]
        for task in tasks:
            if pairs := [each[task] for each in answered if task in each]:
                scores += _scores(source, task, _measured(task, Confusion(pairs)))
        judged = [(e.allowed["contrarian"], s) for e, s in rows if "contrarian" in e.allowed]
        if judged and "detection" in tasks:
            chances = [(s.p_contrarian, true == ("yes",)) for true, s in judged]
            scores += _scores(source, "probability", _probability(chances))
        if judged and source == RANDOM_POSTS:
            scores += _scores(source, "detection", _share_as_shown(rows))
    return scores


def scores_of_case(examples: Sequence[Example], guesses: Sequence[str]) -> list[Score]:
    """Macro F1 of each sub-task: on all its rows, and without those that flatter."""
    rows = list(zip(examples, guesses, strict=True))
    scores: list[Score] = []
    for source in CASE_SETS:
        for without in CASE_SUBSETS:
            pairs = [
                (e.allowed[source][0], guess)
                for e, guess in rows
                if e.source == source and not set(without) & set(e.marks)
            ]
            if pairs:
                measured = ("macro_f1", None, Confusion(pairs).macro_f1())
                scores += _scores(source, source, iter([measured]), without)
    return scores


def _pairs(example: Example, said: Labels) -> dict[str, Pair]:
    """The true and the predicted label of each task. A post left unscored counts as not flagged."""
    allowed = example.allowed
    guesses = {
        "contrarian": "yes" if said.contrarian else "no",
        "stance": said.stance or "unscored",
        "hate": "yes" if said.hate else "no",
    }
    if said.hate_target:  # so a target is judged only for hate that was found
        guesses["hate_target"] = said.hate_target
    pairs = {
        "detection" if head == "contrarian" else head: (_nearest(allowed[head], guess), guess)
        for head, guess in guesses.items()
        if head in allowed
    }
    if "claim" in allowed or allowed.get("contrarian") == ("no",):
        claim = said.claim or NO_CLAIM
        if example.source == "cards" and claim == "5_3":  # which that set merges into 5_2
            claim = "5_2"
        pairs["taxonomy"] = (allowed.get("claim", (NO_CLAIM,))[0], claim)
    return pairs


def _nearest(allowed: tuple[str, ...], guess: str) -> str:
    return guess if guess in allowed else allowed[0]


def _measured(task: str, confusion: Confusion) -> Iterator[Measured]:
    classes = sorted(confusion.support)
    if task == "taxonomy" and classes == [NO_CLAIM]:  # a file of yes and no, with no claims
        return
    if len(classes) > 1 and task != "hate_target":
        yield "macro_f1", None, confusion.macro_f1()
    if task in ("detection", "hate"):
        yield "recall", None, confusion.recall()
        if len(classes) > 1:  # among rows that are all contrarian, no flag can be wrong
            yield "precision", None, confusion.precision()
        if "no" in classes:
            yield "share_error", None, confusion.share_error()
        return
    yield "accuracy", None, confusion.accuracy()
    if task != "hate_target":
        yield from (("f1", label, confusion.f1(label)) for label in classes)


def _share_as_shown(rows: Sequence[tuple[Example, Labels]]) -> Iterator[Measured]:
    """claimwatch's share is of the posts that it scores, and the true one of those on topic."""
    facts = [
        (
            bool(said.contrarian),
            not said.not_scored,
            e.allowed["contrarian"] == ("yes",),
            e.allowed["stance"] != ("off_topic",),
        )
        for e, said in rows
        if "contrarian" in e.allowed
    ]
    yield "scored_share_error", None, measures.share_error_among(facts)


def _probability(rows: Sequence[tuple[float | None, bool]]) -> Iterator[Measured]:
    """How many posts get no `p_contrarian`, and how true it is for the rest."""
    yield "unscored", None, measures.share([chance is None for chance, _ in rows])
    chances = [chance for chance, _ in rows if chance is not None]
    truth = [true for chance, true in rows if chance is not None]
    if len(set(truth)) > 1:
        yield "calibration_error", None, measures.calibration_error(chances, truth)
        for band, stated, observed in measures.reliability(chances, truth):
            yield "stated", band, stated
            yield "observed", band, observed


def _scores(
    source: str, task: str, measured: Iterator[Measured], without: tuple[str, ...] = ()
) -> list[Score]:
    labelled_by = "your team" if source == OWN else SOURCES[source].labelled_by
    return [
        Score(source, labelled_by, task, measure, label=label, without=without, **asdict(result))
        for measure, label, result in measured
        if result
    ]
