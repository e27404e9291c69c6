import time
from typing import Annotated

import typer

from claimwatch.cli.background import stop_on_signal

app = typer.Typer()


@app.command(rich_help_panel="Cluster")
def analytics(
    every: Annotated[
        float,
        typer.Option(
            envvar="CLAIMWATCH_ANALYTICS_SECONDS",
            min=0.1,
            max=86_400,
            metavar="SECONDS",
            help="The pause between two rounds.",
        ),
    ] = 10,
) -> None:
    """Keep shares, claims, word spikes and alerts current. Run one for each store."""
    from claimwatch.analytics.cycle import run_once
    from claimwatch.cli import health
    from claimwatch.settings import Settings
    from claimwatch.store.connection import Store

    with (
        health.role("analytics") as vitals,
        Store(Settings()) as store,
        stop_on_signal(vitals.stopping),
        vitals.heartbeats(store),
    ):
        vitals.patiently("store", lambda: store.command("SELECT 1"))
        vitals.report("start", None)
        while not vitals.stopping.is_set():
            started = time.monotonic()
            vitals.patiently("store", lambda: run_once(store))
            vitals.count((), time.monotonic() - started)
            vitals.stopping.wait(every)
