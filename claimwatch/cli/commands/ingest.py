from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from claimwatch.cli import feeds, options, reading
from claimwatch.errors import UserError, needs_extra

app = typer.Typer()


@app.command(rich_help_panel="Cluster")
def ingest(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...|bluesky|mastodon|x",
            help="Anything that `replay` reads, or one live feed. A file named x is ./x.",
        ),
    ],
    speed: Annotated[
        float | None,
        typer.Option(
            envvar="CLAIMWATCH_SPEED",
            min=0.001,
            metavar="TIMES",
            help="Pace files by their posts' times: 3600 is an hour a second.",
        ),
    ] = None,
    dataset: options.Dataset = options.DEFAULT_DATASET,
    json: options.Json = False,
    server: feeds.Server = None,
    terms: feeds.Terms = None,
    text_column: reading.TextColumn = None,
    time_column: reading.TimeColumn = None,
    id_column: reading.IdColumn = None,
    author_column: reading.AuthorColumn = None,
    timezone: reading.Timezone = "UTC",
    day_first: reading.DayFirst = None,
    encoding: reading.Encoding = None,
) -> None:
    """Publish files or a live feed to Kafka, for the workers. Publishing twice does no harm."""
    from claimwatch.cli import health
    from claimwatch.ingest.kafka.settings import KafkaSettings

    with needs_extra("cluster", "`claimwatch ingest`"):
        from claimwatch.ingest.kafka.topics import Topics
        from claimwatch.stream_processors.publishing import Publisher

    network = next((name for name in feeds.NETWORKS if name in sources), None)
    if network and len(sources) > 1:
        raise UserError("Give files or one live feed. Each feed needs an `ingest` of its own.")
    kafka = KafkaSettings()
    feed = feeds.open_feed(network, server, terms) if network else None
    how = reading.read_options(
        text_column, time_column, id_column, author_column, timezone, day_first, encoding
    )
    with health.role("ingest") as vitals, Topics(kafka) as topics, ExitStack() as files:
        vitals.report("start", None)
        publisher = Publisher(topics, dataset, vitals)
        if feed:
            feeds.follow(feed, dataset, publisher.publish)
        else:
            paths = [Path(source) for source in sources]
            publisher.replay(files.enter_context(reading.records_in(paths, how)), speed)
        reading.print_tally(publisher.tally, dataset, json, published=publisher.tally.stored)
