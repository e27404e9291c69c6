"""Open the store for a command that reads one dataset."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from claimwatch.cli import output
from claimwatch.cli.options import DEFAULT_DATASET
from claimwatch.errors import UserError

if TYPE_CHECKING:
    from claimwatch.store.connection import Store


def count_changed_days(store: "Store", *, terms: bool = True) -> None:
    from claimwatch.store import rollups

    with output.progress("Counting days") as on_progress:
        rollups.refresh(store, on_progress, terms=terms)


@contextmanager
def store_with(dataset: str, *, terms: bool = False) -> Iterator["Store"]:
    """An empty default dataset gets a note, and any other name with no posts is an error.

    `terms` is for a command that reads them, so that their recount shows its progress too.
    """
    from claimwatch.analytics.datasets import datasets
    from claimwatch.settings import Settings
    from claimwatch.store.connection import Store

    with Store(Settings()) as store:
        count_changed_days(store, terms=terms)
        names = [found.name for found in datasets(store)]
        if dataset not in names:
            cure = (
                f"--dataset can be: {', '.join(names)}."
                if names
                else "`claimwatch replay FILE` loads some."
            )
            message = f"The dataset '{dataset}' has no posts. {cure}"
            if dataset != DEFAULT_DATASET:
                raise UserError(message)
            output.note(message)
        yield store


def note_mixed_models(models: Collection[str]) -> None:
    from claimwatch.analytics.totals import mixed_models

    if warning := mixed_models(models):
        output.note(warning)
