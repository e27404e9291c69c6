import typer

from claimwatch.cli import options
from claimwatch.cli.background import stop_on_signal
from claimwatch.errors import needs_extra

app = typer.Typer()


@app.command(rich_help_panel="Cluster")
def worker(model: options.Model = "default") -> None:
    """Label the posts in Kafka and store them. Start more workers to share the work."""
    from claimwatch.cli import health

    with needs_extra("cluster", "`claimwatch worker`"):
        from claimwatch.ingest.kafka.topics import Topics
        from claimwatch.stream_processors.worker.app import run
    from claimwatch.classifiers.classifier import Classifier
    from claimwatch.ingest.kafka.settings import KafkaSettings
    from claimwatch.settings import Settings
    from claimwatch.store.connection import Store

    kafka, settings = KafkaSettings(), Settings()
    with health.role("worker") as vitals:
        classifier = Classifier(model)
        with (
            Topics(kafka) as topics,
            Store(settings) as store,
            stop_on_signal(vitals.stopping),
            vitals.heartbeats(store),
        ):
            run(topics, store, classifier, vitals)
