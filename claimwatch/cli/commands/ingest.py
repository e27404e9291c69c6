from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from claimwatch.cli import feeds, options, output, reading
from claimwatch.errors import UserError

if TYPE_CHECKING:
    from claimwatch.stream_processors.embedded import Tally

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

    with health.cluster_extra():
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
    with health.role("ingest") as vitals, Topics(kafka) as topics:
        vitals.report("start", None)
        publisher = Publisher(topics, dataset, vitals)
        if feed:
            feeds.follow(feed, dataset, publisher.publish)
            _print_tally(publisher.tally, dataset, json)
            return
        with reading.records_in([Path(source) for source in sources], how) as records:
            publisher.replay(records, speed)
            _print_tally(publisher.tally, dataset, json)


def _print_tally(tally: "Tally", dataset: str, json: bool) -> None:
    counts = {
        "published": tally.stored,
        "skipped": tally.skipped.total(),
        "rejected": tally.rejected,
    }
    kinds = dict(tally.skipped.most_common())
    if json:
        output.print_json(
            [{"read": tally.read, **counts, "skipped_kinds": kinds, "dataset": dataset}]
        )
        return
    print(f"Read {tally.read:,}: {', '.join(f'{k} {n:,}' for k, n in counts.items())}.")
    for kind, number in kinds.items():
        print(output.printable(f"  skipped {number:,}: {kind}"))
