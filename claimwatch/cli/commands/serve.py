import typer

from claimwatch.cli import options, output, serving
from claimwatch.cli.background import every
from claimwatch.cli.stored import count_changed_days

app = typer.Typer()


@app.command(rich_help_panel="Analyse")
def serve(
    host: serving.Host = serving.DEFAULT_HOST,
    port: serving.Port = serving.DEFAULT_PORT,
    dataset: options.Dataset = options.DEFAULT_DATASET,
    model: options.Model = "default",
) -> None:
    """Serve the page and its API, until stopped. The model is for /api/classify."""
    from claimwatch import demo
    from claimwatch.analytics.datasets import datasets
    from claimwatch.settings import Settings
    from claimwatch.store.connection import Store
    from claimwatch.store.purge import purge_if_due

    serving.interrupt_on_sigterm()
    with Store(Settings()) as store:
        count_changed_days(store)
        names = [found.name for found in datasets(store)]
        if dataset not in names:
            output.note(f"The dataset '{dataset}' has no posts yet.")
            if dataset == options.DEFAULT_DATASET and names:
                dataset = min(names, key=lambda name: name == demo.DATASET)
                output.note(f"The page opens on '{dataset}'.")
        with (
            serving.serving(store, dataset, host, port, model) as url,
            every(60, "Erasing removed posts", lambda: purge_if_due(store)),
        ):
            serving.announce_and_wait(url)
