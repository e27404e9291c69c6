"""An audit in a terminal: the questions, and the result."""

import shutil
import sys
import textwrap

import typer

from claimwatch.analytics.audit import sample
from claimwatch.analytics.audit.result import Result
from claimwatch.analytics.prevalence import Estimate
from claimwatch.analytics.reviews.review import Review
from claimwatch.classifiers.taxonomy import FAMILIES
from claimwatch.cli import output
from claimwatch.cli.output import percent
from claimwatch.store.connection import Store

_ANSWERS = {"y": Review(contrarian=True), "n": Review(contrarian=False), "?": Review()}
_KEYS = "y yes, n no, ? cannot tell, u undo, q stop"


def ask(store: Store, audit: sample.Audit, reviewer: str) -> None:
    """Each answer is saved as it is given. No running figure is shown, as it would sway."""
    items = sample.items(store, audit)
    waiting = [item for item in reversed(items) if not item.review]
    if not waiting:
        return
    output.note("A post is contrarian if its author asserts or endorses one of these:")
    for family in FAMILIES.values():
        output.note(f"  - {family}")
    output.note("One that reports, mocks or rebuts such a claim is not, nor is one off the topic.")
    given: list[sample.Item] = []
    while waiting:
        _show(waiting[-1], f"{len(items) - len(waiting) + 1} of {len(items)}")
        if (key := _key()) == "q":
            return
        if key != "u":
            sample.answer(store, audit, {waiting[-1].id: _ANSWERS[key]}, reviewer)
            given.append(waiting.pop())
        elif given:
            sample.answer(store, audit, {given[-1].id: None}, reviewer)
            waiting.append(given.pop())


def _show(item: sample.Item, place: str) -> None:
    width = min(shutil.get_terminal_size().columns, 100) - 4
    lines = textwrap.wrap(output.printable(item.text), max(width, 20))
    for line in ["", place, *(f"  | {line}" for line in lines)]:
        output.note(line)


def _key() -> str:
    """One key press, or one line if the answers are piped in. Their end is a stop."""
    while True:
        print(f"Contrarian? ({_KEYS}) ", end="", file=sys.stderr, flush=True)
        try:
            typed = typer.getchar() if sys.stdin.isatty() else sys.stdin.readline() or "q"
        except (KeyboardInterrupt, EOFError):
            typed = "q"
        output.note(key := typed.strip().lower())
        if (key := {"yes": "y", "no": "n"}.get(key, key)) in (*_ANSWERS, "u", "q"):
            return key
        if not sys.stdin.isatty():  # reading on would put each later answer on the wrong post
            output.note("That is not an answer, so the rest were not read.")
            return "q"


def print_result(found: Result, json: bool) -> None:
    if json:
        output.print_json([found.row()])
        return
    audit, flagged, others = found.audit, found.flagged, found.others
    print(f"Audit {audit.id}: {audit.first} to {audit.last}, {found.posts:,} scored posts.")
    print(f"Answered: {found.answered:,} of {found.drawn:,}.")
    if found.corrected and found.reviews_alone:
        so_far = "" if found.is_finished else " so far"
        print(f"Corrected share{so_far}: {_with_interval(found.corrected)}")
        print(f"The reviews alone: {_with_interval(found.reviews_alone)}")
        print(f"The model alone: {percent(found.model_share)}")
        print(
            f"Contrarian on review: {flagged.yes:,} of the {flagged.sampled:,} that the model "
            f"flagged, and {others.yes:,} of the other {others.sampled:,}."
        )
    else:
        print(f"No corrected share yet: it takes the first {sample.SMALLEST_SIZE} answers.")
    if found.corrected and (unsure := flagged.unsure + others.unsure):
        print(f"Undecided: {unsure:,}. The interval is wider, to allow for either answer.")
    if found.answered > found.counted:
        print(
            f"Only the first {found.counted:,} answers count until post {found.counted + 1:,} has "
            "one, since posts chosen by the reviewer are no random sample."
        )
    if found.arrived:
        cure = " Reports no longer use it: `--again` draws a new one." * found.is_outdated
        print(f"It leaves out {found.arrived:,} posts that came after the draw.{cure}")
    if not found.is_finished:
        where = f"{audit.id} --dataset {audit.dataset}".removesuffix(" --dataset default")
        output.note(f"To go on: `claimwatch audit review {where}`,")
        output.note(f"or in a spreadsheet: `claimwatch audit sheet {where} --out sheet.csv`.")


def print_results(results: list[Result]) -> None:
    output.print_table(
        ("audit", "from", "to", "drawn on", "answered", "model", "corrected"),
        (
            [
                each.audit.id,
                *map(str, (each.audit.first, each.audit.last, each.audit.drawn_at.date())),
                f"{each.answered:,} of {each.drawn:,}",
                percent(each.model_share),
                (_with_interval(each.corrected) if each.corrected else "-")
                + ", outdated" * each.is_outdated,
            ]
            for each in results
        ),
    )


def _with_interval(estimate: Estimate) -> str:
    low, high = percent(estimate.low), percent(estimate.high)
    return f"{percent(estimate.share)} (95% interval {low} to {high})"
