from dataclasses import asdict
from datetime import date
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from claimwatch.cli import options, output
from claimwatch.cli.output import count, percent
from claimwatch.cli.stored import note_mixed_models, store_with

if TYPE_CHECKING:
    from claimwatch.analytics.daily import Day

app = typer.Typer()

_HEADINGS = (
    *("day", "posts", "scored", "contrarian", "share", "sampling error", "of all"),
    *("hate", "support", "oppose", "top claim", "coverage"),
)


@app.command(rich_help_panel="Analyse")
def daily(
    first: Annotated[date | None, options.FROM] = None,
    last: Annotated[date | None, options.TO] = None,
    gaps: Annotated[
        bool, typer.Option("--gaps", help="With --json, print days with no coverage too.")
    ] = False,
    dataset: options.Dataset = options.DEFAULT_DATASET,
    json: options.Json = False,
) -> None:
    """Posts, the contrarian share, claims, hate and stance, by day."""
    from claimwatch.analytics import daily as analytics

    options.check_range(first, last)
    with store_with(dataset) as store:
        days = analytics.daily(store, dataset, first, last)
    note_mixed_models({model for day in days for model in day.models or ()})
    if json:
        output.print_json(
            {"day": day.day} | asdict(day) for day in days if gaps or day.coverage != "gap"
        )
    elif days:
        output.print_table(_HEADINGS, _table_rows(days))
        output.note(
            "share is the model's estimate, of scored posts. Its 95% interval is sampling error "
            "only, and leaves out the model's own errors."
        )


def _table_rows(days: list["Day"]) -> list[list[str]]:
    rows = []
    for is_gap, run in groupby(days, key=lambda day: day.coverage == "gap"):
        stretch = list(run)
        if is_gap:
            until = f" until {stretch[-1].day}" if len(stretch) > 1 else ""
            rows.append([str(stretch[0].day), *["-"] * (len(_HEADINGS) - 2), f"gap{until}"])
        else:
            rows += map(_table_row, stretch)
    return rows


def _table_row(day: "Day") -> list[str]:
    claims, stances = day.claims or {}, day.stances or {}
    return [
        str(day.day),
        *map(count, (day.posts, day.scored, day.contrarian)),
        percent(day.contrarian_share),
        f"{percent(day.sampling_error_low)} - {percent(day.sampling_error_high)}"
        if day.scored
        else "-",
        percent(day.contrarian_share_of_all),
        *map(count, (day.hate, stances.get("support"), stances.get("oppose"))),
        max(claims, key=claims.__getitem__) if day.contrarian else "-",
        day.coverage,
    ]
