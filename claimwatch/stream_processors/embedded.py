"""The embedded loop: records from any source, through the batch function, in this process."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from claimwatch.classifiers.classifier import Classifier
from claimwatch.errors import UserError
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

    def count_unless_post(self, record: Record) -> None:
        match record:
            case Rejected():
                self.rejected += 1
            case Skipped():
                self.skipped[record.kind] += 1
            case Removal():
                self.skipped["deletion notice"] += 1
            case Coverage():
                self.skipped["coverage notice"] += 1


def load(records: Iterable[Record], dataset: str, store: Store, classifier: Classifier) -> Tally:
    """Store every record's effect. If the source fails part way, what it gave is stored first."""
    tally = Tally()
    for batch in batches(records, tally):
        outcome = process(batch, dataset, store, classifier)
        tally.stored += outcome.stored
        tally.duplicates += outcome.duplicates
        tally.skipped += Counter({"deleted post": outcome.removed})
        for event in batch:
            tally.count_unless_post(event)
    return tally


def batches(records: Iterable[Record | None], tally: Tally) -> Iterator[list[Event]]:
    """The events, with the other records counted. A None ends a batch early, as does a failure."""
    batch: list[Event] = []
    try:
        for record in records:
            if isinstance(record, Event):
                batch.append(record)
            elif record:
                tally.count_unless_post(record)
            if len(batch) >= BATCH_EVENTS or (batch and record is None):
                yield batch
                batch = []
    except UserError:
        yield batch
        raise
    yield batch
