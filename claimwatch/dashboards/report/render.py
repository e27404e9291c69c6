"""Fill the bulletin's template, which escapes every value."""

import base64
import hashlib
import re
from collections.abc import Callable
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import jinja2

from claimwatch.analytics.selection import Selection
from claimwatch.analytics.totals import mixed_models
from claimwatch.analytics.words import Spike
from claimwatch.classifiers import catalogue
from claimwatch.classifiers.catalogue import Score
from claimwatch.classifiers.taxonomy import CLAIMS, FAMILIES
from claimwatch.dashboards.rebuttals import described_claims
from claimwatch.dashboards.report import charts, wording
from claimwatch.dashboards.report.findings import Findings, findings
from claimwatch.dashboards.report.names import anonymiser, is_name, readable, uses
from claimwatch.rounding import percent
from claimwatch.store.connection import Store

_TEMPLATES = Path(__file__).with_name("templates")
_LONGEST_QUOTE = 420

_environment = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_TEMPLATES),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)
_environment.filters |= {
    "percent": percent,
    "signed": wording.signed,
    "counted": wording.counted,
    "day": wording.day,
    "listed": wording.listed,
    "number": lambda value: f"{round(value):,}",
}
_environment.tests["web_address"] = re.compile(r"https?://\S+", re.I).fullmatch
_environment.globals |= {"wording": wording, "charts": charts}
_environment.globals |= {"CLAIMS": CLAIMS, "FAMILIES": FAMILIES}


def bulletin(
    store: Store, selection: Selection, *, names: bool = False, title: str | None = None
) -> str:
    """The HTML. Without `names` it holds no account's name and no link to a post."""
    found = findings(store, selection)
    filters = wording.filters(found.selection, names)
    hide, named = (str, set()) if names else _without_names(store, found, filters)

    def quote(text: str) -> str:
        shown = hide(_start(text))
        return shown if len(shown) <= _LONGEST_QUOTE else f"{shown[:_LONGEST_QUOTE]}\u2026"

    def nameless(spikes: list[Spike]) -> list[Spike]:
        return [spike for spike in spikes if spike.term not in named]

    models = found.total.models or []
    style = (_TEMPLATES / "bulletin.css").read_text("utf-8")
    return _environment.get_template("bulletin.html").render(
        found=found,
        total=found.total,
        audit=found.audit,
        title=title or "Climate misinformation bulletin",
        period=wording.days(found.first, found.last),
        filters=filters,
        names=names,
        quote=quote,
        nameless=nameless,
        claims=described_claims(),
        error_rates={model: _error_rates(model) for model in models},
        models_differ=bool(mixed_models({*models, *found.baseline_models})),
        style=style,
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        made_at=datetime.now(UTC),
        version=version("claimwatch"),
    )


def _start(text: str) -> str:
    """More than is quoted, so that no name is cut in half before it can be recognised."""
    return readable(text)[: 5 * _LONGEST_QUOTE]


def _without_names(
    store: Store, found: Findings, filters: list[str]
) -> tuple[Callable[[str], str], set[str]]:
    """What takes the names out of the bulletin's texts, and those of its terms that are names."""
    spikes, days = found.words + found.contrarian_words, [found.first, found.last]
    for spell in found.spells:
        if spell.explanation:
            spikes += spell.explanation.words + spell.explanation.contrarian_words
            days += spell.entry.episode.days
    period, terms = found.selection.between(min(days), max(days)), {each.term for each in spikes}
    used = {term: list(map(_start, texts)) for term, texts in uses(store, period, terms).items()}
    texts = [
        *filters,
        *(example.text for example in found.examples),
        *(spell.entry.note for spell in found.spells),
        *terms,
        *(text for some in used.values() for text in some),
    ]
    hide = anonymiser(store, period, map(_start, texts))
    return hide, {term for term in terms if is_name(term, used.get(term, []), hide)}


def _error_rates(model: str) -> dict[str, dict[str, Score]]:
    """By test and measure. Scores of one class, or of part of a set, have other names."""
    rates: dict[str, dict[str, Score]] = {name: {} for name in wording.TESTS.values()}
    for score in catalogue.published_scores(model):
        # Where it was measured, the error of the share as shown here comes later and replaces it.
        measure = score.measure.removeprefix("scored_")
        if (test := wording.TESTS.get((score.task, score.set))) and measure in wording.MEASURES:
            rates[test][measure] = score
    return {test: scores for test, scores in rates.items() if scores}
