import os
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from claimwatch.cli import options, output, reading, saving, video_models
from claimwatch.errors import UserError, needs_extra

if TYPE_CHECKING:
    from claimwatch.classifiers.catalogue import Score, Scorecard
    from claimwatch.classifiers.corpus import Example

app = typer.Typer()

_HEADINGS = ("set", "labelled by", "task", "measure", "of", "points", "95% interval", "rows")


@app.command(rich_help_panel="Models")
def evaluate(
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FILE]",
            help="Your own labels: text, and any of claim, contrarian, stance, hate, hate_target.",
        ),
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(
            envvar="CLAIMWATCH_DATA", metavar="FOLDER", help="The labelled sets, if no FILE."
        ),
    ] = None,
    model: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="default, accurate, paper or a folder. May be repeated."),
    ] = None,
    split: Annotated[Literal["test", "validation"], typer.Option()] = "test",
    tfidf: Annotated[bool, typer.Option("--tfidf", help="Train the TF-IDF baseline.")] = False,
    case: Annotated[bool, typer.Option("--case", help="Train the CASE 2024 baselines.")] = False,
    save: Annotated[bool, typer.Option("--save", help="Keep the scores with the model.")] = False,
    card: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            dir_okay=False,
            metavar="FILE",
            help="Save, then write all saved scores into this model card.",
        ),
    ] = None,
    video: Annotated[bool, typer.Option("--video", help="Score the stance of videos.")] = False,
    json: options.Json = False,
    text_column: reading.TextColumn = None,
    encoding: reading.Encoding = None,
) -> None:
    """Score models on labelled posts that they were not trained on."""
    if video:
        if file or tfidf or case or save or card or not data:
            raise UserError("--video takes --data FOLDER, and only --model, --split and --json.")
        for name in model or ["default"]:
            video_models.evaluate(data, split, name, json)
        return
    from claimwatch.classifiers import catalogue, corpus, evaluation
    from claimwatch.classifiers.classifier import Classifier
    from claimwatch.classifiers.evaluation import baselines, model_card
    from claimwatch.cli import own_labels

    save = save or card is not None
    if (save or tfidf or case) and file:
        raise UserError("--save, --card, --tfidf and --case are for --data, and not for a FILE.")
    if save and split != "test":
        raise UserError("Saved scores are published as test scores, so --split must be test.")
    if not (file or data or (card and not (tfidf or case))):
        raise UserError("Give a FILE of your own labels, or the labelled sets with --data FOLDER.")
    usual = [] if tfidf or case else [os.environ.get("CLAIMWATCH_MODEL") or "default"]
    # What can be refused is refused before any long work.
    folders = {name: catalogue.find(name)[0] for name in model or usual}
    for folder in folders.values() if save and data else ():
        if not os.access(folder, os.W_OK):
            raise UserError(f"Scores cannot be saved in {folder}, which is read-only.")
    if card:
        model_card.check(card.read_text("utf-8"))

    examples: list[Example] = []
    if file:
        labelled = own_labels.read(file, text_column, encoding, unsplit=split)
        examples = _unseen([e for e in labelled if e.split == split], list(folders))
    elif data:
        examples = corpus.of_split(data, split)
    if (file or data) and not examples:
        raise UserError(f"No row of {file or data} has the split '{split}'.")
    if data and not file:
        for scorecard in _baselines(data, examples, tfidf, case):
            if save:
                baselines.save(scorecard)
            _print(scorecard, json, in_full=False)
    for name, folder in folders.items() if examples else ():
        with output.progress(f"Scoring {name}") as on_progress:
            scorecard = evaluation.evaluate(Classifier(name), examples, on_progress)
        if save:
            scorecard.save(folder / catalogue.SCORES_FILE)
        _print(scorecard, json, in_full=file is not None)
    if card:
        _write_card(card, list(folders) if model or data else [])


def _unseen(examples: list["Example"], models: list[str]) -> list["Example"]:
    from claimwatch.classifiers import catalogue

    seen = {digest for name in models for digest in catalogue.find(name)[1].own_rows}
    unseen = [example for example in examples if example.digest not in seen]
    if examples and not unseen:
        raise UserError("The model was trained on every one of these rows. Score it on others.")
    if left_out := len(examples) - len(unseen):
        output.note(f"Left out {left_out:,} rows that a model was trained on.")
    return unseen


def _baselines(
    data: Path, examples: list["Example"], tfidf: bool, case: bool
) -> Iterator["Scorecard"]:
    from claimwatch.classifiers import corpus

    with needs_extra("baselines", "A baseline"):
        if tfidf:
            from claimwatch.classifiers.evaluation.baselines import tfidf as regression
        if case:
            from claimwatch.classifiers.evaluation.baselines import case as paper
    if tfidf:
        with output.progress("Training the TF-IDF baseline") as on_progress:
            scorecards = [regression.evaluate(corpus.load(data), examples, on_progress)]
        yield from scorecards
    if case:
        train, validation = (corpus.of_split(data, split) for split in ("train", "validation"))
        with output.progress("Training the CASE baselines") as on_progress:
            scorecards = list(paper.evaluate(train, validation, examples, on_progress))
        yield from scorecards


def _write_card(card: Path, named: list[str]) -> None:
    from claimwatch.classifiers import catalogue
    from claimwatch.classifiers.evaluation import baselines, model_card

    saved = {name: catalogue.saved_scores(name) for name in (*catalogue.NAMES, *named)}
    models = {name: scorecard for name, scorecard in saved.items() if scorecard}
    if missing := [name for name in named if not saved[name]]:
        raise UserError(
            f"{missing[0]} has no saved scores, or has changed since. Score it with --data FOLDER."
        )
    saving.save(
        card, [model_card.fill(card.read_text("utf-8"), models, baselines.saved()).encode()]
    )
    output.note(f"Wrote the scores of {', '.join(models) or 'the baselines'} to {card}.")
    if left_out := [name for name in saved if not saved[name]]:
        output.note(f"Left out, with no current scores: {', '.join(left_out)}.")


def _print(scorecard: "Scorecard", as_json: bool, in_full: bool) -> None:
    if as_json:
        output.print_json(asdict(s) | {"model": scorecard.version} for s in scorecard.scores)
        return
    shown = [score for score in scorecard.scores if in_full or score.label is None]
    print(output.printable(f"\nModel: {scorecard.version}"))
    output.print_table(_HEADINGS, map(_table_row, shown))


def _table_row(score: "Score") -> list[str]:
    from claimwatch.classifiers.evaluation.model_card import interval, points

    part = score.label or " and ".join(f"no {mark}" for mark in score.without)
    named = [score.set, score.labelled_by, score.task, score.measure, part]
    return [*named, points(score), interval(score) or "-", output.count(score.rows)]
