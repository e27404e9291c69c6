import os
from typing import Annotated

import typer

from claimwatch.cli import feeds, options, serving
from claimwatch.cli.background import every
from claimwatch.cli.stored import count_changed_days

app = typer.Typer()


@app.command(rich_help_panel="Collect")
def watch(
    network: Annotated[feeds.Network, typer.Argument(help="bluesky needs no key.")],
    server: feeds.Server = None,
    terms: feeds.Terms = None,
    dataset: options.Dataset = options.DEFAULT_DATASET,
    model: options.Model = "default",
    host: serving.Host = serving.DEFAULT_HOST,
    port: serving.Port = serving.DEFAULT_PORT,
    seconds: Annotated[
        float,
        typer.Option(
            "--every",
            envvar="CLAIMWATCH_ANALYTICS_SECONDS",
            min=0.1,
            max=3600,
            metavar="SECONDS",
            help="The pause between two rounds of analytics and alerts.",
        ),
    ] = 30,
) -> None:
    """Follow a live feed, with analytics, alerts and the page, until stopped."""
    from claimwatch.analytics.alerts.receivers import receivers
    from claimwatch.analytics.alerts.settings import AlertSettings
    from claimwatch.analytics.cycle import run_once
    from claimwatch.classifiers.classifier import Classifier
    from claimwatch.settings import Settings
    from claimwatch.store.connection import Store
    from claimwatch.stream_processors.batch import process

    serving.interrupt_on_sigterm()
    feed = feeds.open_feed(network, server, terms)
    receivers(AlertSettings())  # a bad setting stops the command now, and not every round later
    classifier = Classifier(model)
    # One connection runs one statement at a time, so the feed has its own and waits for no query.
    with Store(Settings()) as writer, Store(Settings()) as reader:
        count_changed_days(writer)
        with serving.serving(reader, dataset, host, port, model) as url:
            # Or an alert would link to the default port, whichever the page is on.
            os.environ["CLAIMWATCH_BASE_URL"] = os.environ.get("CLAIMWATCH_BASE_URL") or url
            print(f"The page is at {url} (Ctrl-C stops it)", flush=True)
            with every(seconds, "Analytics", lambda: run_once(reader)):
                feeds.follow(feed, dataset, lambda got: process(got, dataset, writer, classifier))
