"""The embedded loop: records from any source, through the batch function, in this process."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TypeVar

from claimwatch.classifiers.classifier import Classifier
from claimwatch.errors import UserError
from claimwatch.records import Coverage, Event, Record, Rejected, Removal, Skipped
from claimwatch.store.connection import Store
from claimwatch.stream_processors.batch import Outcome, process, unseen_texts

BATCH_EVENTS = 2048

T = TypeVar("T")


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

    def add(self, outcome: Outcome) -> None:
        self.stored += outcome.stored
        self.duplicates += outcome.duplicates
        self.skipped += Counter({"deleted post": outcome.removed})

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
    """Store every record's effect. If the source fails part way, what it gave is stored first.

    While this thread runs the model on one batch, another stores the last and reads the next. The
    model only fills the classifier's memory, so the result is that of processing them in turn.
    """
    tally = Tally()

    def read(batch: list[Event]) -> Callable[[], object]:
        return classifier.begin(unseen_texts(batch, dataset, store))

    with ThreadPoolExecutor(1) as aside:
        storing: Future[Outcome] = aside.submit(Outcome, 0, 0, 0)
        begun = ((batch, aside.submit(read, batch)) for batch in batches(records, tally))
        try:
            for batch, reading in _one_behind(begun):
                run_model = reading.result()
                run_model()
                tally.add(storing.result())  # so nothing is stored after a batch that failed
                storing = aside.submit(process, batch, dataset, store, classifier)
                for event in batch:
                    tally.count_unless_post(event)
        finally:
            tally.add(storing.result())
    return tally


def _one_behind(items: Iterable[T]) -> Iterator[T]:
    """Each item once the next has been made, or has failed to be."""
    held: list[T] = []
    try:
        for item in items:
            yield from held
            held = [item]
    except UserError:
        yield from held
        raise
    yield from held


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
