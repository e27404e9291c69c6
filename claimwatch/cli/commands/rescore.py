from datetime import date
from typing import Annotated

import typer

from claimwatch.cli import options, output
from claimwatch.cli.stored import count_changed_days, store_with
from claimwatch.times import storable_range

app = typer.Typer()


@app.command(rich_help_panel="Models")
def rescore(
    model: options.Model = "default",
    first: Annotated[date | None, options.FROM] = None,
    last: Annotated[date | None, options.TO] = None,
    dataset: options.Dataset = options.DEFAULT_DATASET,
    json: options.Json = False,
) -> None:
    """Label stored posts again with --model. Run it again to finish an interrupted run."""
    from claimwatch.classifiers.classifier import Classifier
    from claimwatch.stream_processors import rescoring

    options.check_range(first, last)
    days = storable_range(first, last)
    classifier = Classifier(model)
    version = classifier.version
    with store_with(dataset) as store:
        with output.progress("Rescoring") as on_progress:
            rescored = rescoring.rescore(store, dataset, days, classifier, on_progress)
        count_changed_days(store)
        late, others = (
            sum(rescoring.waiting(store, dataset, span, version).values())
            for span in (days, storable_range(None, None))
        )
    if json:
        output.print_json([{"model": version, "rescored": rescored, "other_models": others}])
    else:
        print(output.printable(f"Labelled {rescored:,} posts with {version}."))
    if late:
        output.note(
            f"{late:,} posts came meanwhile with another model's labels. Restart `watch` or the "
            "workers with the same --model, and then run this again."
        )
    if others > late:
        output.note(f"{others - late:,} posts on other days still have another model's labels.")
