from dataclasses import asdict
from datetime import date
from typing import Annotated

import typer

from claimwatch.cli import options, output
from claimwatch.cli.stored import note_mixed_models, store_with

app = typer.Typer()


@app.command(rich_help_panel="Analyse")
def explain(
    first: Annotated[date, options.FROM],
    last: Annotated[date, options.TO],
    top: Annotated[int, typer.Option(min=1, max=1000, help="The length of each list.")] = 10,
    dataset: options.Dataset = options.DEFAULT_DATASET,
    json: options.Json = False,
) -> None:
    """What happened in a range of days: words, claims, repeats and the likely trigger."""
    from claimwatch.analytics.alerts import ledger
    from claimwatch.analytics.explain import prose
    from claimwatch.analytics.explain.explanation import explain_days

    with store_with(dataset, terms=True) as store:
        found = explain_days(store, dataset, first, last, top)
        corrected = [
            entry
            for entry in ledger.entries(store, dataset)
            if entry.trigger and entry.episode.touches(first, last)
        ]
    if json:
        note_mixed_models(found.models)
        corrections = [
            {"episode": entry.episode.id, "trigger": entry.trigger, "note": entry.note or None}
            for entry in corrected
        ]
        output.print_json(
            [{"start": first, "end": last, **asdict(found), "corrections": corrections}]
        )
        return
    for entry in corrected:
        print(output.printable(f"Episode {entry.episode.id}. {entry.correction}"))
    print(*prose.lines(found, output.printable, top), sep="\n")
