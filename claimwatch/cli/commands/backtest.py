import shutil
import sys
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from claimwatch.cli import options, output, reading
from claimwatch.cli.stored import store_with
from claimwatch.errors import UserError

app = typer.Typer()


@app.command(rich_help_panel="Analyse")
def backtest(
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="[COUNTS.csv]",
            help="A row for each day or hour: time, and any of posts, scored, contrarian, hate "
            "and claims such as claim_1_7. Without it, the stored dataset.",
        ),
    ] = None,
    false_alerts_a_month: Annotated[
        float | None,
        typer.Option(
            metavar="NUMBER",
            help="Over all signals. Default: CLAIMWATCH_FALSE_ALERTS_A_MONTH, or one a quarter.",
        ),
    ] = None,
    hourly: Annotated[
        bool, typer.Option("--hourly", help="Judge a stored archive's hours too, as if live.")
    ] = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE.svg", help="Also draw the result in this file.")
    ] = None,
    dataset: options.Dataset = options.DEFAULT_DATASET,
    json: options.Json = False,
    time_column: reading.TimeColumn = None,
    timezone: reading.Timezone = "UTC",
    day_first: reading.DayFirst = None,
    encoding: reading.Encoding = None,
) -> None:
    """What would have alerted, in a table of counts or a dataset. Nothing is kept or sent."""
    from claimwatch.analytics.alerts import chart, settings
    from claimwatch.analytics.alerts.counts import Counts
    from claimwatch.analytics.alerts.detector import detect
    from claimwatch.cli import episodes

    budget = false_alerts_a_month
    if budget is None:
        budget = settings.AlertSettings().false_alerts_a_month
    if not (low := settings.FEWEST_FALSE_ALERTS) <= budget <= (high := settings.MOST_FALSE_ALERTS):
        raise UserError(f"--false-alerts-a-month must be from {low} to {high}.")
    if plot and plot.suffix.lower() != ".svg":
        raise UserError("--plot draws an SVG picture, so its name must end in .svg.")

    counts: Counts | None
    if file:
        from claimwatch.analytics.alerts.counts_file import read_counts

        how = reading.read_options(
            time_column=time_column, timezone=timezone, day_first=day_first, encoding=encoding
        )
        counts, notes = read_counts(file, how)
        for note in notes:
            output.note(note)
    else:
        from claimwatch.analytics.alerts.stored_counts import origin_of, stored_counts
        from claimwatch.analytics.selection import Selection

        with store_with(dataset) as store:
            origin = origin_of(store, dataset)
            origin = replace(origin, is_hourly=hourly or origin.is_hourly)
            counts = stored_counts(store, Selection(dataset), origin, datetime.now(UTC))

    detection = detect(counts, budget) if counts else None
    found = detection.episodes if detection else []
    if json:
        output.print_json(map(episodes.fields, found))
    elif detection:
        if sys.stdout.encoding.lower().startswith("utf"):
            print(*chart.sparklines(detection, shutil.get_terminal_size().columns), "", sep="\n")
        if found:
            episodes.print_episodes(found)
    episodes.print_notes(detection, len(found))
    if file and counts and any(e.is_gap and e.start == counts.end - counts.step for e in found):
        output.note("The gap in the last row may only mean that the row is unfinished.")
    if plot and detection:
        plot.write_text(chart.svg(detection), "utf-8")
