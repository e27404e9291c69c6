"""When each source was connected."""

from collections.abc import Collection
from dataclasses import asdict

from claimwatch.records import Coverage
from claimwatch.store.connection import Store


def write(store: Store, dataset: str, stretches: Collection[Coverage]) -> None:
    """A stretch with the same source and start as a stored one extends it."""
    store.insert("coverage", [{"dataset": dataset, **asdict(stretch)} for stretch in stretches])
