from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from claimwatch.cli import options, output, saving
from claimwatch.cli.filters import filtered
from claimwatch.cli.stored import store_with

if TYPE_CHECKING:
    from claimwatch.analytics.reviews.examples import Reviewed
    from claimwatch.analytics.selection import Selection

app = typer.Typer()

_HEADINGS = ("reviewed", "in", "model", "review", "stance", "hate", "text")
_ANSWERS = {True: "yes", False: "no", None: "-"}


@app.command(rich_help_panel="Analyse")
@filtered
def reviews(
    selection: "Selection",
    out: Annotated[
        Path | None,
        typer.Option(dir_okay=False, metavar="FILE", help="A .csv for `train` and `evaluate`."),
    ] = None,
    only: Annotated[
        Literal["queue", "audit"] | None,
        typer.Option(help="Only the queue's reviews, or only the audits' random ones."),
    ] = None,
    json: options.Json = False,
) -> None:
    """What reviewers have said of posts. The filters go by the model's labels."""
    from claimwatch.analytics.reviews.examples import EXAMPLE_COLUMNS, examples, reviewed
    from claimwatch.dashboards.export import csv_bytes

    if out:
        saving.check_out(out, ["csv"])
    with store_with(selection.dataset) as store:
        found = reviewed(store, selection, only)
    if out:
        saving.save(out, [csv_bytes(EXAMPLE_COLUMNS, rows := examples(found))])
        output.note(f"Wrote {len(rows):,} posts to {out}.")
        if unsure := len({(each.platform, each.key) for each in found}) - len(rows):
            output.note(f"Left out {unsure:,} whose reviewers could not tell.")
    if json:
        output.print_json(each.row() for each in found)
    elif found and not out:
        output.print_table(_HEADINGS, map(_table_row, found))
    elif not out:
        output.note("No reviews. The page of `claimwatch serve` has the queue.")


def _table_row(each: "Reviewed") -> list[str]:
    review = each.review
    return [
        f"{each.reviewed_at:%Y-%m-%d %H:%M}",
        each.audit or "queue",
        each.model_claim or "-",
        review.claim or _ANSWERS[review.contrarian],
        review.stance or "-",
        review.hate_target or _ANSWERS[review.hate],
        shorten(each.text, 80, placeholder=" …"),
    ]
