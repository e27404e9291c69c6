"""Options that several commands share."""

from datetime import date
from typing import Annotated

import typer

from claimwatch.errors import UserError
from claimwatch.records import dataset_name

DEFAULT_DATASET = "default"


def _dataset(name: str) -> str:
    try:
        return dataset_name(name)
    except ValueError as error:
        raise typer.BadParameter(f"{error}.") from None


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"'{text}' is not a day such as 2022-09-28.") from None


def check_range(first: date | None, last: date | None) -> None:
    if first and last and first > last:
        raise UserError(f"--from ({first}) is after --to ({last}).")


def defers_to_subcommand(context: typer.Context) -> bool:
    """For a command that also has subcommands. Its own options would not reach them."""
    sources = map(context.get_parameter_source, context.params)
    if context.invoked_subcommand and any(s and s.name == "COMMANDLINE" for s in sources):
        raise UserError(f"Put the options after `{context.invoked_subcommand}`.")
    return bool(context.invoked_subcommand)


Dataset = Annotated[
    str,
    typer.Option(
        envvar="CLAIMWATCH_DATASET",
        callback=_dataset,
        metavar="NAME",
        help="The dataset, which keeps one collection of posts apart from others.",
    ),
]
Model = Annotated[
    str,
    typer.Option(
        envvar="CLAIMWATCH_MODEL",
        metavar="NAME",
        help="default, accurate, paper, or a folder that `train` wrote.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]
FROM = typer.Option("--from", parser=_day, metavar="DAY", help="The first day, in UTC.")
TO = typer.Option("--to", parser=_day, metavar="DAY", help="The last day, included.")
