from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from claimwatch.cli import options, output, saving
from claimwatch.cli.filters import filtered
from claimwatch.cli.stored import store_with

if TYPE_CHECKING:
    from claimwatch.analytics.selection import Selection
    from claimwatch.store.connection import Store

app = typer.Typer()


@app.command(rich_help_panel="Analyse")
@filtered
def export(
    selection: "Selection",
    out: Annotated[
        Path | None,
        typer.Option(dir_okay=False, metavar="FILE", help="A .csv, .xlsx, .jsonl or .parquet."),
    ] = None,
    json: options.Json = False,
) -> None:
    """Stored posts and their labels, oldest first: to a file, or else as JSON Lines."""
    from claimwatch.analytics import posts
    from claimwatch.dashboards.export import FORMATS

    kind = saving.check_out(out, FORMATS) if out else "jsonl"
    with store_with(selection.dataset) as store:
        if out is None:
            output.print_json(post for page in posts.pages(store, selection) for post in page)
            return
        sizes: list[int] = []
        saving.save(out, FORMATS[kind].chunks(_counted(store, selection, sizes), out.parent))
    if json:
        output.print_json([{"out": str(out), "posts": sum(sizes)}])
    else:
        output.note(f"Wrote {sum(sizes):,} posts to {out}.")


def _counted(
    store: "Store", selection: "Selection", sizes: list[int]
) -> Iterator[list[dict[str, Any]]]:
    from claimwatch.analytics import posts

    total = posts.count(store, selection)
    with output.progress("Writing") as on_progress:
        for page in posts.pages(store, selection):
            yield page
            sizes.append(len(page))
            on_progress(sum(sizes), total)
