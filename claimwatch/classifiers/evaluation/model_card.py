"""The model card's tables, written from saved scores into the places that the card marks."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from claimwatch.classifiers.catalogue import Score, Scorecard
from claimwatch.classifiers.evaluation import published
from claimwatch.classifiers.evaluation.baselines import TFIDF
from claimwatch.classifiers.evaluation.tasks import CASE_SETS, CASE_SUBSETS
from claimwatch.classifiers.sets import RANDOM_POSTS, SOURCES
from claimwatch.classifiers.taxonomy import CLAIMS, NO_CLAIM
from claimwatch.errors import UserError
from claimwatch.rounding import rounded

_PLACE = re.compile(r"(<!-- table: (\w+) -->\n)(?:(?!<!--).)*(<!-- end -->)", re.DOTALL)
_OPENING = "<!-- table:"
_SETS = {
    "cards": "CARDS paragraphs",
    "waterloo": "Waterloo tweets",
    "expert_tweets": "expert tweets",
    "gwsd": "GWSD news sentences",
    "olid": "OLID tweets",
    RANDOM_POSTS: "tweets of 2021-22",
}
_HEADLINES = {
    ("cards", "detection", "macro_f1"): "detection",
    ("cards", "taxonomy", "macro_f1"): "taxonomy",
    ("waterloo", "detection", "macro_f1"): "detection",
    ("expert_tweets", "detection", "recall"): "% flagged",
    ("expert_tweets", "taxonomy", "accuracy"): "% with both stages right",
    ("gwsd", "detection", "macro_f1"): "detection",
    ("olid", "hate", "macro_f1"): "hate, as targeted offence",
    (RANDOM_POSTS, "detection", "macro_f1"): "detection",
    (RANDOM_POSTS, "taxonomy", "macro_f1"): "taxonomy",
    (RANDOM_POSTS, "stance", "macro_f1"): "stance",
    (RANDOM_POSTS, "hate", "macro_f1"): "hate",
    (RANDOM_POSTS, "hate_target", "accuracy"): "% with the right target, of hate found",
}
_DETECTED = ("cards", "waterloo", RANDOM_POSTS)
_ERRORS = {"precision": "precision", "recall": "recall", "share_error": "error in the share"}
_SUB_TASKS = dict(zip(CASE_SETS, ("hate", "target", "stance"), strict=True))
_SUBSETS = ("all", "without the phrase", "without copies", "without either")
_CASE_MODELS = {
    "logistic_regression": "logistic regression",
    "naive_bayes": "naive Bayes",
    "random_forest": "random forest",
    "xgboost": "XGBoost",
    "lightgbm": "LightGBM",
    "catboost": "CatBoost",
    "bilstm": "BiLSTM with attention",
    "phrase_alone": "the phrase alone",
}
_CASE_RIVALS = ("logistic_regression", "lightgbm", "catboost")

Cards = Mapping[str, Scorecard]  # by the name that the card gives them
Table = Iterator[Sequence[str]]  # the headings, and then the rows


@dataclass(frozen=True)
class _Saved:
    models: Cards
    baselines: Cards

    @property
    def with_tfidf(self) -> Cards:
        return {**self.models, **self.named({TFIDF: "TF-IDF"})}

    def named(self, names: Mapping[str, str]) -> Cards:
        return {name: self.baselines[key] for key, name in names.items() if key in self.baselines}


def check(card: str) -> None:
    """A marker with no end would cost the card the prose that follows it."""
    names = [place[2] for place in _PLACE.finditer(card)]
    if not names or len(names) != card.count(_OPENING) or set(names) - set(TABLES):
        raise UserError(
            "A model card marks each table with the lines `<!-- table: NAME -->` and "
            f"`<!-- end -->`. The names are {', '.join(TABLES)}."
        )


def fill(card: str, models: Cards, baselines: Cards) -> str:
    check(card)
    saved = _Saved(models, baselines)
    return _PLACE.sub(lambda at: at[1] + _markdown(TABLES[at[2]](saved)) + at[3], card)


def points(score: Score) -> str:
    return _points(score, score.value)


def interval(score: Score) -> str:
    if score.low is None or score.high is None:
        return ""
    return f"{_points(score, score.low)} to {_points(score, score.high)}"


def _points(score: Score, value: float) -> str:
    signed = score.measure.endswith("share_error")
    return format(rounded(100 * value, 1), "+z.1f" if signed else ".1f")


def _headlines(saved: _Saved) -> Table:
    cards = saved.with_tfidf
    yield "set", "labelled by", "task", "rows", *cards, "published, not run"
    for (source, task, measure), name in _HEADLINES.items():
        scores = _each(cards, source, task, measure)
        paper = published.AUGMENTED_CARDS.get((source, task), "")
        yield _SETS[source], _labellers(source), name, _rows(scores), *map(_cell, scores), paper


def _errors(saved: _Saved) -> Table:
    cards = saved.with_tfidf
    yield "set", "task", "measure", *cards
    asked = [(source, "detection") for source in _DETECTED] + [(RANDOM_POSTS, "hate")]
    for source, task in asked:
        for measure, name in _ERRORS.items():
            yield _set(source), task, name, *map(_cell, _each(cards, source, task, measure))
    shown = _each(cards, RANDOM_POSTS, "detection", "scored_share_error")
    yield _set(RANDOM_POSTS), "detection", "error in the share of scored posts", *map(_cell, shown)


def _claims(saved: _Saved) -> Table:
    sources = ("cards", "expert_tweets", RANDOM_POSTS)
    names = " / ".join(saved.models)
    yield "claim", *(f"{_set(source)}: {part}" for source in sources for part in ("rows", names))
    for code, claim in {NO_CLAIM: "No claim", **CLAIMS}.items():
        row = [f"`{code}` {claim}"]
        for source in sources:
            scores = _each(saved.models, source, "taxonomy", "f1", code)
            row += [_rows(scores), " / ".join(map(_cell, scores)) if any(scores) else "-"]
        yield row


def _calibration(saved: _Saved) -> Table:
    cards = saved.with_tfidf
    yield "set", "measure", *cards
    for measure, name in (("calibration_error", "expected error"), ("unscored", "% not scored")):
        for source in _DETECTED:
            yield _set(source), name, *map(_cell, _each(cards, source, "probability", measure))


def _reliability(saved: _Saved) -> Table:
    parts = ("rows", "mean p, %", "% contrarian")
    yield "set", "p_contrarian", *(f"{name}: {part}" for name in saved.models for part in parts)
    every = [score for card in saved.models.values() for score in card.scores]
    for source in ("waterloo", RANDOM_POSTS):
        for band in sorted({s.label or "" for s in every if s.measure == "stated"}):
            row = [_set(source), band]
            for stated, observed in zip(
                _each(saved.models, source, "probability", "stated", band),
                _each(saved.models, source, "probability", "observed", band),
                strict=True,
            ):
                row += [_rows([stated]), _cell(stated), _cell(observed)]
            yield row


def _speed(saved: _Saved) -> Table:
    yield "model", "version", "scored on", "posts a second"
    for name, card in saved.models.items():
        speed = f"{card.posts_a_second:,.0f}" if card.posts_a_second else "-"
        yield name, f"`{card.version}`", card.hardware, speed


def _case(saved: _Saved) -> Table:
    yield "model", *(part for name in _SUB_TASKS.values() for part in (name, "published"))
    papers = {_CASE_MODELS[key]: figures for key, figures in published.CASE.items()}
    for name, card in {**saved.models, **saved.named(_CASE_MODELS)}.items():
        measured = [_cell(_each({name: card}, each, each, "macro_f1")[0]) for each in CASE_SETS]
        pairs = zip(measured, papers.get(name, ("", "", "")), strict=True)
        yield name, *(cell for pair in pairs for cell in pair)
    yield "the shared task's best", *(cell for best in published.CASE_BEST for cell in ("", best))


def _case_subsets(saved: _Saved) -> Table:
    cards = {**saved.models, **saved.named({key: _CASE_MODELS[key] for key in _CASE_RIVALS})}
    yield "sub-task", "test rows", "rows", *cards
    for source, task in _SUB_TASKS.items():
        for without, name in list(zip(CASE_SUBSETS, _SUBSETS, strict=True))[1:]:
            scores = _each(cards, source, source, "macro_f1", without=without)
            yield task, name, _rows(scores), *map(_cell, scores)


TABLES: dict[str, Callable[[_Saved], Table]] = {
    "headlines": _headlines,
    "errors": _errors,
    "claims": _claims,
    "calibration": _calibration,
    "reliability": _reliability,
    "speed": _speed,
    "case": _case,
    "case_subsets": _case_subsets,
}


def _each(
    cards: Cards,
    source: str,
    task: str,
    measure: str,
    label: str | None = None,
    without: tuple[str, ...] = (),
) -> list[Score | None]:
    key = (source, task, measure, label, without)
    return [
        next(
            (s for s in card.scores if (s.set, s.task, s.measure, s.label, s.without) == key), None
        )
        for card in cards.values()
    ]


def _cell(score: Score | None) -> str:
    if not score:
        return "-"
    return f"{points(score)} ({bounds})" if (bounds := interval(score)) else points(score)


def _rows(scores: Iterable[Score | None]) -> str:
    """One count, unless it depends on what each model found."""
    counts = [f"{score.rows:,}" for score in scores if score]
    return " / ".join(counts if len(set(counts)) > 1 else counts[:1]) or "-"


def _labellers(source: str) -> str:
    return "people" if SOURCES[source].labelled_by == "people" else "**a model**"


def _set(source: str) -> str:
    return _SETS[source] + ("" if _labellers(source) == "people" else ", model-labelled")


def _markdown(table: Table) -> str:
    headings, *rows = table
    columns = zip(*rows, strict=True) if rows else [()] * len(headings)
    rule = [
        "--:" if all(re.match(r"[-+\d]|$", cell) for cell in each) else "---" for each in columns
    ]
    # Without the empty lines, Markdown takes the closing marker for part of the table.
    return "\n" + "".join(f"| {' | '.join(row)} |\n" for row in (headings, rule, *rows)) + "\n"
