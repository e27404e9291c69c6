import typer

from claimwatch.cli import options, reading
from claimwatch.cli.stored import count_changed_days

app = typer.Typer()


@app.command(rich_help_panel="Collect")
def replay(
    files: reading.Files,
    dataset: options.Dataset = options.DEFAULT_DATASET,
    model: options.Model = "default",
    dry_run: reading.DryRun = False,
    json: options.Json = False,
    text_column: reading.TextColumn = None,
    time_column: reading.TimeColumn = None,
    id_column: reading.IdColumn = None,
    author_column: reading.AuthorColumn = None,
    timezone: reading.Timezone = "UTC",
    day_first: reading.DayFirst = None,
    encoding: reading.Encoding = None,
) -> None:
    """Classify and store the posts in an archive. Run it again to finish an interrupted load."""
    how = reading.read_options(
        text_column, time_column, id_column, author_column, timezone, day_first, encoding
    )
    if dry_run:
        reading.dry_run(files, how, json)
        return

    from claimwatch.classifiers.classifier import Classifier
    from claimwatch.settings import Settings
    from claimwatch.store.connection import Store
    from claimwatch.stream_processors.embedded import load

    classifier = Classifier(model)
    with Store(Settings()) as store, reading.records_in(files, how) as records:
        tally = load(records, dataset, store, classifier)
        count_changed_days(store)
        reading.print_tally(tally, dataset, json, stored=tally.stored, duplicates=tally.duplicates)
