import sys
import tempfile
import threading
import webbrowser
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from claimwatch.cli import options, output, serving
from claimwatch.cli.stored import count_changed_days
from claimwatch.demo import DATASET, sample

if TYPE_CHECKING:
    from claimwatch.store.connection import Store

app = typer.Typer()

_POSTS_A_STEP = 500


@app.command(rich_help_panel="Analyse")
def demo(
    host: serving.Host = serving.DEFAULT_HOST,
    port: serving.Port = serving.DEFAULT_PORT,
    model: options.Model = "default",
    no_open: Annotated[
        bool, typer.Option("--no-open", envvar="CLAIMWATCH_NO_OPEN", help="Open no browser.")
    ] = False,
    no_serve: Annotated[bool, typer.Option("--no-serve", help="Load the sample and exit.")] = False,
    write: Annotated[
        typer.FileTextWrite | None,
        typer.Option(
            metavar="FILE",
            encoding="utf-8",
            help="Only write the sample as CSV; - is standard output.",
        ),
    ] = None,
) -> None:
    """Load an invented sample into the dataset 'demo', and serve the page on it."""
    if write:
        sample.write_csv(write)
        return

    from claimwatch.settings import Settings
    from claimwatch.store.connection import Store

    serving.interrupt_on_sigterm()
    with Store(Settings()) as store:
        if no_serve:
            _load(store, model)
            return
        with serving.serving(store, DATASET, host, port, model) as url:  # a busy port fails at once
            _load(store, model)
            if not no_open and sys.stdin.isatty() and sys.stdout.isatty():
                # Opening some browsers only returns when they are closed.
                threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
            serving.announce_and_wait(url)


def _load(store: "Store", model: str) -> None:
    from claimwatch.classifiers.classifier import Classifier
    from claimwatch.ingest.files import ReadOptions, read_files
    from claimwatch.stream_processors.embedded import load

    output.note(f"Loading invented posts into the dataset '{DATASET}'.")
    # Through a file, so that a replay of what --write gives is the same posts.
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".csv") as file:
        sample.write_csv(file)
        file.flush()
        records = list(read_files([Path(file.name)], ReadOptions()))
    classifier = Classifier(model)
    stored = 0
    with output.progress("Classifying") as on_progress:
        for done in range(0, len(records), _POSTS_A_STEP):
            on_progress(done, len(records))
            stored += load(records[done : done + _POSTS_A_STEP], DATASET, store, classifier).stored
    count_changed_days(store)
    output.note(f"The sample has {len(records):,} posts, of which {stored:,} were new.")
