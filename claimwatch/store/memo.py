"""Work an answer out once for as long as a dataset stands still.

One view of the page asks for the same counts several times over, and at the same moment.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from claimwatch.store import rollups
from claimwatch.store.connection import Store

T = TypeVar("T")

_ANSWERS_KEPT = 64
# Every change to a post ends in a recount, whose rows are stamped.
_MARK = """
SELECT sum(toUnixTimestamp64Micro(recounted_at))::UInt64 AS mark FROM label_counts
WHERE dataset = %(dataset)s
UNION ALL
SELECT sum(cityHash64(*)) FROM coverage WHERE dataset = %(dataset)s
"""


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    mark: frozenset[int] | None = None
    answer: Any = None


_slots: WeakKeyDictionary[Store, dict[str, _Slot]] = WeakKeyDictionary()
_finding = threading.Lock()


def remembered(store: Store, dataset: str, question: object, work: Callable[[], T]) -> T:
    """`work` may read the dataset's posts, labels and coverage. Its result must not be changed."""
    rollups.refresh(store, terms=False)
    mark = frozenset(row["mark"] for row in store.rows(_MARK, dataset=dataset))
    with _finding:
        slots, key = _slots.setdefault(store, {}), repr((dataset, question))
        slot = slots[key] = slots.pop(key, _Slot())
        if len(slots) > _ANSWERS_KEPT:
            del slots[next(iter(slots))]
    with slot.lock:
        if slot.mark != mark:
            slot.answer, slot.mark = work(), mark
        answer: T = slot.answer
    return answer


def rows(store: Store, sql: str, **values: Any) -> list[dict[str, Any]]:
    """`Store.rows`, remembered."""
    return remembered(store, values["dataset"], (sql, values), lambda: store.rows(sql, **values))
