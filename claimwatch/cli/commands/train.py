import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from claimwatch.cli import output, reading, video_models
from claimwatch.errors import UserError, needs_extra

app = typer.Typer()

_LARGE = "FacebookAI/roberta-large"
_ENCODERS = {
    "compact": "sentence-transformers/all-MiniLM-L6-v2",
    "adapter": _LARGE,
    "paper": _LARGE,
}


@app.command(rich_help_panel="Models")
def train(
    out: Annotated[Path, typer.Option(file_okay=False, metavar="FOLDER", help="The new model.")],
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FILE]",
            help="Your own labels, as for `evaluate`. Alone, they adjust the default model.",
        ),
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="The labelled sets. With no FILE, CLAIMWATCH_DATA."),
    ] = None,
    kind: Annotated[
        Literal["compact", "adapter", "paper"],
        typer.Option(help="Small and fast; a large encoder's adapter; or the paper's two stages."),
    ] = "compact",
    encoder: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="On Hugging Face or in a folder; or a model to adjust."),
    ] = None,
    teacher: Annotated[
        str | None, typer.Option(metavar="NAME", help="Learn this model's answers, not the labels.")
    ] = None,
    variants: Annotated[
        float, typer.Option(min=0, max=20, help="Scales how many altered texts a teacher answers.")
    ] = 1.0,
    full_size: Annotated[
        bool, typer.Option("--full-size", help="Do not cut a compact model's work in half.")
    ] = False,
    member: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Train nothing, and average these models. Repeat it."),
    ] = None,
    epochs: Annotated[
        float | None, typer.Option(min=0.01, max=100, help="By default 4, and 3 for the paper's.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1)] = 0,
    video: Annotated[bool, typer.Option("--video", help="Train the stance of videos.")] = False,
    text_column: reading.TextColumn = None,
    encoding: reading.Encoding = None,
) -> None:
    """Train a model. If it is stopped, the same command resumes."""
    if not (file or data) and (usual := os.environ.get("CLAIMWATCH_DATA")):
        data = Path(usual)
    if not data and (video or member or teacher or kind == "paper" or not file):
        raise UserError("This needs the labelled sets: --data FOLDER. See docs/training.md.")
    if file and (video or member or teacher or kind == "paper"):
        raise UserError("A FILE cannot go with --video, --member, --teacher or --kind paper.")
    if data and video:
        video_models.train(data, out)
        return
    with needs_extra("torch", "Training"):
        from claimwatch.classifiers import corpus
        from claimwatch.classifiers.training import build
        from claimwatch.classifiers.training.recipe import Recipe
    from claimwatch.cli import own_labels

    own = own_labels.read(file, text_column, encoding) if file else []
    output.note("Reading the labelled posts.")
    rows = corpus.with_own(corpus.load(data) if data else None, own)
    if not rows.train:
        raise UserError(f"No row of {file or data} is left to train on: all are held out.")
    if member:
        version = build.combine(member, rows, out)
    else:
        start = encoder or ("default" if kind == "compact" and not data else _ENCODERS[kind])
        epochs = epochs or (3 if kind == "paper" else 4)
        recipe = Recipe(kind, start, epochs, seed, teacher, variants, full_size)
        version = build.build(rows, out, recipe, output.progress)
    output.note(f"Wrote {version}. Use it with --model {out.resolve()}")
