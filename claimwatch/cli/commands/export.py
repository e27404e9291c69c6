from collections.abc import Iterator
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer

from claimwatch.cli import options, output
from claimwatch.cli.stored import store_with
from claimwatch.errors import UserError

if TYPE_CHECKING:
    from claimwatch.analytics.posts import Selection

app = typer.Typer()


@app.command(rich_help_panel="Analyse")
def export(
    out: Annotated[
        Path | None,
        typer.Option(dir_okay=False, metavar="FILE", help="A .csv, .xlsx, .jsonl or .parquet."),
    ] = None,
    first: Annotated[date | None, options.FROM] = None,
    last: Annotated[date | None, options.TO] = None,
    dataset: options.Dataset = options.DEFAULT_DATASET,
    json: options.Json = False,
) -> None:
    """Stored posts and their labels, oldest first: to a file, or else as JSON Lines."""
    from claimwatch.analytics.posts import select
    from claimwatch.dashboards.export import WRITERS

    options.check_range(first, last)
    if out and out.suffix.lower() not in WRITERS:
        raise UserError(f"--out must end in one of: {', '.join(WRITERS)}.")
    if out and not out.parent.is_dir():
        raise UserError(f"There is no folder {out.parent}.")
    with store_with(dataset) as store:
        selection = select(store, dataset, first, last)
        if out is None:
            output.print_json(post for page in selection.pages() for post in page)
            return
        # Renamed at the end, so that a run which is cut short leaves no file that looks whole.
        with TemporaryDirectory(prefix=".claimwatch-", dir=out.parent) as folder:
            WRITERS[out.suffix.lower()](_with_progress(selection), Path(folder, out.name))
            Path(folder, out.name).replace(out)


def _with_progress(selection: "Selection") -> Iterator[list[dict[str, Any]]]:
    done = 0
    with output.progress("Writing") as on_progress:
        for page in selection.pages():
            yield page
            done += len(page)
            on_progress(done, len(selection))
    output.note(f"Wrote {done:,} posts.")
