from pathlib import Path
from typing import Annotated

import typer

from claimwatch.cli import output
from claimwatch.errors import needs_extra

app = typer.Typer()

Data = Annotated[
    Path,
    typer.Option(
        envvar="CLAIMWATCH_DATA",
        metavar="FOLDER",
        help="The labelled sets, as docs/model-card.md lists them.",
    ),
]


@app.command(rich_help_panel="Models")
def train(
    data: Data,
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where the model goes.")],
    encoder: Annotated[
        str, typer.Option(help="A BERT-shaped encoder: a name on Hugging Face, or a folder.")
    ] = "sentence-transformers/all-MiniLM-L6-v2",
    epochs: Annotated[int, typer.Option(min=1)] = 4,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
) -> None:
    """Fine-tune a model. If it is stopped, the same command resumes."""
    with needs_extra("torch", "Training"):
        from claimwatch.classifiers.training.build import build
        from claimwatch.classifiers.training.fit import Recipe

    with output.progress("Training") as on_progress:
        version = build(data, out, Recipe(encoder, epochs, seed), on_progress)
    output.note(f"Wrote {version}. Use it with --model {out}")
