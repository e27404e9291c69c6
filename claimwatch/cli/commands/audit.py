import sys
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from claimwatch.cli import options, output, saving
from claimwatch.cli.stored import store_with
from claimwatch.errors import UserError

app = typer.Typer()
audit = typer.Typer(invoke_without_command=True)
app.add_typer(audit, name="audit", rich_help_panel="Analyse")

Name = Annotated[str, typer.Argument(metavar="AUDIT", help="As `audit` lists it.")]
Reviewer = Annotated[
    str,
    typer.Option(
        envvar="CLAIMWATCH_REVIEWER",
        metavar="NAME",
        callback=lambda name: name.encode(errors="replace").decode(),
        help="Stored with each answer.",
    ),
]


@audit.callback()
def draw(
    context: typer.Context,
    first: Annotated[date | None, options.FROM] = None,
    last: Annotated[date | None, options.TO] = None,
    size: Annotated[
        int | None,
        typer.Option(metavar="N", help="Posts to draw: 200 at first, and more to add to an audit."),
    ] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Draw anew, though the period has an audit.")
    ] = False,
    reviewer: Reviewer = "",
    dataset: options.Dataset = options.DEFAULT_DATASET,
    json: options.Json = False,
) -> None:
    """Correct the contrarian share of a period by a blind review of a random sample.

    With days or a size, it draws the sample or resumes it. With neither, it lists the audits.
    """
    if options.defers_to_subcommand(context):
        return
    from claimwatch.analytics.audit import sample
    from claimwatch.analytics.audit.result import result
    from claimwatch.cli import auditing

    options.check_range(first, last)
    with store_with(dataset) as store:
        if first or last or size is not None or again:
            drawn = sample.draw(store, dataset, first, last, size, again=again)
            if sys.stdin.isatty() and sys.stderr.isatty() and not json:
                auditing.ask(store, drawn, reviewer)
            auditing.print_result(result(store, drawn), json)
            return
        results = [result(store, each) for each in sample.audits(store, dataset)]
    if json:
        output.print_json(each.row() for each in results)
    elif results:
        auditing.print_results(results)
    else:
        output.note("No audits yet. `claimwatch audit --from DAY --to DAY` draws one.")


@audit.command()
def review(
    name: Name,
    reviewer: Reviewer = "",
    dataset: options.Dataset = options.DEFAULT_DATASET,
    json: options.Json = False,
) -> None:
    """Answer for the posts that still wait, a key each."""
    from claimwatch.analytics.audit import sample
    from claimwatch.analytics.audit.result import result
    from claimwatch.cli import auditing

    with store_with(dataset) as store:
        auditing.ask(store, found := sample.named(store, dataset, name), reviewer)
        auditing.print_result(result(store, found), json)


@audit.command()
def sheet(
    name: Name,
    out: Annotated[Path, typer.Option(dir_okay=False, metavar="FILE", help="A new .csv file.")],
    dataset: options.Dataset = options.DEFAULT_DATASET,
) -> None:
    """Write the sample as a CSV to fill in, without the model's labels."""
    from claimwatch.analytics.audit import sample
    from claimwatch.analytics.audit.sheet import COLUMNS, rows
    from claimwatch.dashboards.export import csv_bytes

    saving.check_out(out, ["csv"])
    if out.exists():
        raise UserError(f"{out} exists, and may hold answers. Choose another name.")
    with store_with(dataset) as store:
        items = sample.items(store, sample.named(store, dataset, name))
    saving.save(out, [csv_bytes(COLUMNS, rows(items))])
    output.note(f"Wrote {len(items):,} posts to {out}.")
    output.note("From the top down, put yes, no, ? or a claim's code in the contrarian column.")
    output.note("`claimwatch audit load FILE` then saves the answers.")


@audit.command()
def load(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, metavar="FILE")],
    reviewer: Reviewer = "",
    dataset: options.Dataset = options.DEFAULT_DATASET,
    json: options.Json = False,
) -> None:
    """Save the answers in a sheet that has been filled in."""
    from claimwatch.analytics.audit.result import result
    from claimwatch.analytics.audit.sheet import load
    from claimwatch.cli import auditing

    with store_with(dataset) as store:
        loaded = load(store, dataset, file, reviewer)
        gone = f" {loaded.gone:,} more were for posts that have gone." * bool(loaded.gone)
        output.note(f"Saved {loaded.saved:,} answers.{gone}")
        auditing.print_result(result(store, loaded.audit), json)


@audit.command()
def show(
    name: Name, dataset: options.Dataset = options.DEFAULT_DATASET, json: options.Json = False
) -> None:
    """The corrected share, and how far the review has come."""
    from claimwatch.analytics.audit import sample
    from claimwatch.analytics.audit.result import result
    from claimwatch.cli import auditing

    with store_with(dataset) as store:
        auditing.print_result(result(store, sample.named(store, dataset, name)), json)
