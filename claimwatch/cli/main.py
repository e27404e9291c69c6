"""The entry point: gathers the commands, and turns a user's failures into one message each."""

import gc
import importlib
import io
import logging
import pkgutil
import sys
from typing import Annotated

import typer

from claimwatch.cli import commands
from claimwatch.errors import UserError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
    app.add_typer(importlib.import_module(module.name).app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("claimwatch"))
        raise typer.Exit


@app.callback()
def claimwatch(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Monitor climate misinformation on social media."""


def main() -> None:
    # Searching for cycles among the imports is a large part of a short command.
    gc.set_threshold(100_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal may lack a post's characters
    logging.basicConfig(format="%(message)s")
    # The client logs each failure that it also raises, and the store retries or reports those.
    logging.getLogger("clickhouse_connect").setLevel(logging.CRITICAL)
    try:
        app(prog_name="claimwatch")
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
