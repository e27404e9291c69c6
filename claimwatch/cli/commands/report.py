from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from claimwatch.cli import output, saving
from claimwatch.cli.filters import filtered
from claimwatch.cli.stored import store_with

if TYPE_CHECKING:
    from claimwatch.analytics.selection import Selection

app = typer.Typer()


@app.command(rich_help_panel="Analyse")
@filtered
def report(
    selection: "Selection",
    out: Annotated[Path, typer.Option(dir_okay=False, metavar="FILE", help="An .html file.")],
    names: Annotated[
        bool, typer.Option("--names", help="Name accounts, and link to their posts.")
    ] = False,
    title: Annotated[
        str | None, typer.Option(metavar="TEXT", help="In place of the usual heading.")
    ] = None,
) -> None:
    """A bulletin for a period, as one HTML file that prints well."""
    from claimwatch.dashboards.report import bulletin

    saving.check_out(out, ("html", "htm"))
    with store_with(selection.dataset) as store, output.progress("Writing"):
        html = bulletin(store, selection, names=names, title=title)
    saving.save(out, [html.encode(errors="replace")])
    output.note(f"Wrote {out}.")
