from typing import Annotated

import typer

from claimwatch.errors import UserError

app = typer.Typer()


@app.command(rich_help_panel="Cluster")
def analytics(
    every: Annotated[float, typer.Option(envvar="CLAIMWATCH_ANALYTICS_SECONDS")] = 10,
) -> None:
    """Keep shares, claims, word spikes and alerts current."""
    raise UserError("This role is not written yet.")
