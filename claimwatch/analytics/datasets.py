"""What the store holds."""

from dataclasses import dataclass
from datetime import date

from claimwatch.store import rollups
from claimwatch.store.connection import Store

_DATASETS = """
SELECT dataset AS name, sum(label_counts.posts) AS posts, min(day) AS first, max(day) AS last
FROM label_counts FINAL WHERE label_counts.posts > 0 GROUP BY name ORDER BY name
"""


@dataclass(frozen=True)
class Dataset:
    name: str
    posts: int
    first: date
    last: date


def datasets(store: Store) -> list[Dataset]:
    rollups.refresh(store, terms=False)
    return [Dataset(**row) for row in store.rows(_DATASETS)]
