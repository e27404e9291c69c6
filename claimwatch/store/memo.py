"""Work an answer out once for as long as a dataset stands still.

One view of the page asks for the same counts several times over, and at the same moment.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from claimwatch.store import rollups
from claimwatch.store.connection import Store

T = TypeVar("T")

_ANSWERS_KEPT = 64
# Every change to a post ends in a recount, whose rows are stamped.
_MARK = """
SELECT cityHash64(
    sum(toUnixTimestamp64Micro(recounted_at)),
    (SELECT sum(cityHash64(*)) FROM coverage WHERE dataset = %(dataset)s)
) AS mark
FROM label_counts WHERE dataset = %(dataset)s
"""


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    mark: int | None = None
    answer: Any = None


_slots: WeakKeyDictionary[Store, dict[str, _Slot]] = WeakKeyDictionary()
_finding = threading.Lock()
_checked: ContextVar[tuple[Store, str, int] | None] = ContextVar("checked", default=None)


@contextmanager
def checked(store: Store, dataset: str) -> Iterator[int]:
    """Recount, and give a number that changes with the dataset. Inside, that is not done again."""
    if (outer := _checked.get()) and outer[:2] == (store, dataset):
        yield outer[2]
        return
    rollups.refresh(store, terms=False)
    mark = store.rows(_MARK, dataset=dataset)[0]["mark"]
    token = _checked.set((store, dataset, mark))
    try:
        yield mark
    finally:
        _checked.reset(token)


def remembered(store: Store, dataset: str, question: object, work: Callable[[], T]) -> T:
    """`work` may read the dataset's posts, labels and coverage. Its result must not be changed."""
    with _finding:
        slots, key = _slots.setdefault(store, {}), repr((dataset, question))
        slot = slots[key] = slots.pop(key, _Slot())
        if len(slots) > _ANSWERS_KEPT:
            del slots[next(iter(slots))]
    with checked(store, dataset) as mark, slot.lock:
        if slot.mark != mark:
            slot.answer, slot.mark = work(), mark
        answer: T = slot.answer
    return answer


def rows(store: Store, sql: str, **values: Any) -> list[dict[str, Any]]:
    """`Store.rows`, remembered."""
    return remembered(store, values["dataset"], (sql, values), lambda: store.rows(sql, **values))
