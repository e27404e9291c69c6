"""One round of the work that keeps numbers current while posts keep arriving."""

from claimwatch.store import rollups
from claimwatch.store.connection import Store


def run_once(store: Store) -> None:
    rollups.refresh(store)
