from dataclasses import asdict
from datetime import date
from typing import Annotated, Literal

import typer

from claimwatch.cli import options, output
from claimwatch.cli.output import count
from claimwatch.cli.stored import note_mixed_models, store_with
from claimwatch.errors import UserError

app = typer.Typer()


@app.command(rich_help_panel="Analyse")
def words(
    first: Annotated[date, options.FROM],
    last: Annotated[date, options.TO],
    top: Annotated[int, typer.Option(min=1, max=100_000, help="How many terms at most.")] = 20,
    among: Annotated[
        Literal["all", "contrarian"], typer.Option(help="Which posts to count.")
    ] = "all",
    method: Annotated[
        Literal["recent", "paper"],
        typer.Option(
            help="recent: against the 28 covered days before, discounting rare words and spam. "
            "paper: against the whole dataset, by log-fold change alone."
        ),
    ] = "recent",
    dataset: options.Dataset = options.DEFAULT_DATASET,
    json: options.Json = False,
) -> None:
    """The words and phrases that rose in a range of days."""
    from claimwatch.analytics.words import word_spikes

    with store_with(dataset, terms=True) as store:
        found = word_spikes(store, dataset, first, last, among=among, method=method, top=top)
    posts = "posts" if among == "all" else "contrarian posts"
    if not found.posts:
        output.note(f"There are no {posts} from {first} to {last}.")
        return
    if not found.baseline:
        raise UserError("The range holds every post, so there is nothing to compare it with.")
    against = (
        "the whole dataset"
        if method == "paper"
        else f"{len(found.baseline)} days between {found.baseline[0]} and {found.baseline[-1]}"
    )
    output.note(f"{found.posts:,} {posts}, against {against}.")
    note_mixed_models(found.models)
    if not found.spikes:
        output.note("No term rose by more than chance would explain.")
    elif json:
        output.print_json(map(asdict, found.spikes))
    else:
        output.print_table(
            ("term", "log2 fold change", "p (corrected)", "posts", "accounts", "baseline posts"),
            (
                (
                    spike.term,
                    f"{spike.log_fold_change:.2f}",
                    f"{spike.p_value:.1e}" if spike.p_value > 1e-300 else "<1e-300",
                    *map(count, (spike.posts, spike.accounts, spike.baseline_posts)),
                )
                for spike in found.spikes
            ),
        )
