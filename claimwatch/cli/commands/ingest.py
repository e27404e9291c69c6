from typing import Annotated

import typer

from claimwatch.cli import options
from claimwatch.errors import UserError

app = typer.Typer()


@app.command(rich_help_panel="Cluster")
def ingest(
    sources: Annotated[list[str], typer.Argument(metavar="FILE...|bluesky|mastodon|x")],
    speed: Annotated[float | None, typer.Option(envvar="CLAIMWATCH_SPEED")] = None,
    dataset: options.Dataset = options.DEFAULT_DATASET,
    json: options.Json = False,
) -> None:
    """Publish files or a live feed to Kafka."""
    raise UserError("This role is not written yet.")
