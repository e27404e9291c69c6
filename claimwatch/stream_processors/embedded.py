"""The embedded loop: records from any source, through the batch function, in this process."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from claimwatch.classifiers.classifier import Classifier
from claimwatch.errors import StoreError, UserError
from claimwatch.records import Coverage, Event, Record, Rejected, Removal, Skipped
from claimwatch.store.connection import Store
from claimwatch.stream_processors.batch import process

BATCH_EVENTS = 2048


@dataclass
class Tally:
    """Every record read is counted under exactly one of these."""

    stored: int = 0
    duplicates: int = 0
    skipped: Counter[str] = field(default_factory=Counter)  # by kind
    rejected: int = 0

    @property
    def read(self) -> int:
        return self.stored + self.duplicates + self.skipped.total() + self.rejected


def load(records: Iterable[Record], dataset: str, store: Store, classifier: Classifier) -> Tally:
    """Store every record's effect. If the source fails part way, what it gave is stored first."""
    tally = Tally()
    batch: list[Event] = []

    def flush() -> None:
        outcome = process(batch, dataset, store, classifier)
        tally.stored += outcome.stored
        tally.duplicates += outcome.duplicates
        tally.skipped += Counter({"deleted post": outcome.removed})
        batch.clear()

    try:
        for record in records:
            match record:
                case Rejected():
                    tally.rejected += 1
                    continue
                case Skipped():
                    tally.skipped[record.kind] += 1
                    continue
                case Removal():
                    tally.skipped["deletion notice"] += 1
                case Coverage():
                    tally.skipped["coverage notice"] += 1
            batch.append(record)
            if len(batch) >= BATCH_EVENTS:
                flush()
    except UserError as error:
        if not isinstance(error, StoreError):
            flush()
        raise
    flush()
    return tally
