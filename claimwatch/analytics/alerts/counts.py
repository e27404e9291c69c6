"""What the detector reads: counts in consecutive days or hours, and what is known against them."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

DAY, HOUR = timedelta(days=1), timedelta(hours=1)
STEP_NAMES = {DAY: "day", HOUR: "hour"}


@dataclass(frozen=True)
class Change:
    """From the day or hour at `at`, the counts mean something else."""

    at: datetime
    kind: Literal["model", "search terms"]
    to: str


@dataclass(frozen=True)
class Counts:
    """`columns` holds any of posts, scored, contrarian, hate_scored, hate and claim:1_7 etc.

    NaN is unknown. A `partial` day or hour is compared with nothing; an `outage` is a known gap.
    """

    start: datetime
    step: timedelta
    columns: Mapping[str, Floats]
    partial: Flags
    outage: Flags
    changes: tuple[Change, ...] = ()
    whole_days: frozenset[date] = frozenset()  # whole, though an hour of them lacks a little
    mixed: tuple[datetime, ...] = ()  # days or hours that more than one model labelled

    @classmethod
    def whole(cls, start: datetime, step: timedelta, columns: Mapping[str, Floats]) -> "Counts":
        never = np.zeros(len(next(iter(columns.values()))), bool)
        return cls(start, step, columns, never, never)

    def __len__(self) -> int:
        return len(self.partial)

    @property
    def end(self) -> datetime:
        return self.time(len(self))

    @property
    def slots(self) -> int:
        return DAY // self.step

    def time(self, index: int) -> datetime:
        return self.start + int(index) * self.step

    def fold(self, values: Floats | Flags, fill: float = np.nan) -> Floats:
        """The first axis as two: days, and the hours of a day if these are hours."""
        before = self.start.hour if self.step == HOUR else 0
        padding = [(before, -(before + len(self)) % self.slots)] + [(0, 0)] * (values.ndim - 1)
        padded = np.pad(values.astype(float), padding, constant_values=fill)
        return padded.reshape(-1, self.slots, *values.shape[1:])

    def unfold(self, values: Floats) -> Floats:
        before = self.start.hour if self.step == HOUR else 0
        return values.reshape(-1, *values.shape[2:])[before : before + len(self)]

    def by_day(self, gaps: Flags) -> "Counts":
        """Hours summed into the days that have ended."""
        start = self.start.replace(hour=0)
        days = (self.end - start) // DAY
        columns = {name: self.fold(n).sum(axis=1)[:days] for name, n in self.columns.items()}
        whole = np.array([(start + n * DAY).date() in self.whole_days for n in range(days)], bool)
        partial = (self.fold(self.partial, 1).sum(axis=1)[:days] > 0) & ~whole
        partial |= self.fold(gaps, 0).sum(axis=1)[:days] > 0
        return Counts(
            start, DAY, columns, partial, np.zeros(days, bool), self.changes, mixed=self.mixed
        )
