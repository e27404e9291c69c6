"""Where each mark of the bulletin's two charts goes. The template draws them as SVG."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby

from claimwatch.dashboards.report.findings import Findings

WIDTH, LEFT, RIGHT, TOP = 720, 44, 716, 22
_MOST_DATES = 7


@dataclass(frozen=True)
class Span:
    x: float
    width: float
    label: str = ""


@dataclass(frozen=True)
class Mark:
    span: Span
    y: float
    inner_y: float  # of a bar's contrarian part
    in_period: bool
    is_partial: bool


@dataclass(frozen=True)
class Chart:
    bottom: int
    levels: list[tuple[float, float]]  # each y with its value
    dates: list[tuple[float, str]]
    period: Span | None  # None where the chart shows nothing else
    gaps: list[Span]
    episodes: list[Span]
    marks: list[Mark]
    line: str = ""
    band: str = ""


class _Frame:
    def __init__(self, found: Findings, highest: float, bottom: int, least_step: float) -> None:
        self.found, self.bottom = found, bottom
        known = [point.start.date() for point in found.points if point.coverage != "gap"]
        self.first = min([*known[:1], max(found.first, found.points[0].start.date())])
        self.last = found.points[-1].start.date()
        self.points = [point for point in found.points if point.start.date() >= self.first]
        self.slot = (RIGHT - LEFT) / len(self.points)
        rough = max(highest / 4, least_step)
        unit = 10 ** math.floor(math.log10(rough))
        self.step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
        self.steps = max(1, math.ceil(highest / self.step - 1e-9))

    def span(self, first: date, last: date, label: str = "") -> Span:
        first, last = max(first, self.first), min(last, self.last)
        x = LEFT + (first - self.first).days * self.slot
        return Span(round(x, 2), round(((last - first).days + 1) * self.slot, 2), label)

    def x(self, day: date) -> float:
        return round(LEFT + ((day - self.first).days + 0.5) * self.slot, 2)

    def y(self, value: float) -> float:
        return round(self.bottom - value / (self.step * self.steps) * (self.bottom - TOP), 2)

    def chart(
        self, values: dict[date, tuple[float, float]], line: str = "", band: str = ""
    ) -> Chart:
        found = self.found
        days = {point.start.date(): point.coverage for point in self.points}
        return Chart(
            bottom=self.bottom,
            levels=[(self.y(n * self.step), n * self.step) for n in range(self.steps + 1)],
            dates=[(self.x(day), label) for day, label in self._dates()],
            period=self.span(found.first, found.last) if self.first < found.first else None,
            gaps=[self.span(r[0], r[-1]) for r in runs(d for d in days if days[d] == "gap")],
            episodes=[
                self.span(*spell.entry.episode.days, str(number))
                for number, spell in enumerate(found.spells, 1)
            ],
            marks=[
                Mark(self.span(d, d), self.y(a), self.y(b), d >= found.first, days[d] == "partial")
                for d, (a, b) in values.items()
            ],
            line=line,
            band=band,
        )

    def _dates(self) -> list[tuple[date, str]]:
        days = [point.start.date() for point in self.points]
        if len(days) <= 100:
            every = next(n for n in (1, 2, 7, 14, 21) if len(days) <= n * _MOST_DATES)
            chosen = [day for day in days if (day - self.found.first).days % every == 0]
            labels = [(day, f"{day.day} {day:%b}") for day in chosen]
        else:
            months = [day for day in days if day.day == 1]
            labels = [(d, f"{d:%b %Y}") for d in months[:: math.ceil(len(months) / _MOST_DATES)]]
        return [(day, label) for day, label in labels if self.x(day) < RIGHT - 3 * len(label)]


def share_chart(found: Findings) -> Chart:
    shares = {p.start.date(): s for p in found.points if (s := p.contrarian_share) is not None}
    expected = {each.start.date(): each for each in found.band}
    highest = max([*shares.values(), *(each.high for each in found.band)])
    frame = _Frame(found, highest, bottom=190, least_step=0.01)

    def through(days: Iterable[date], value: Callable[[date], float]) -> str:
        return "L".join(f"{frame.x(day)} {frame.y(value(day))}" for day in days)

    return frame.chart(
        {day: (share, 0) for day, share in shares.items()},
        line="".join(f"M{through(run, shares.__getitem__)}" for run in runs(shares)),
        band="".join(
            f"M{through(run, lambda day: expected[day].high)}"
            f"L{through(reversed(run), lambda day: expected[day].low)}Z"
            for run in runs(expected)
        ),
    )


def volume_chart(found: Findings) -> Chart:
    counts = {p.start.date(): (p.posts + 0.0, p.contrarian or 0.0) for p in found.points if p.posts}
    highest = max(posts for posts, _ in counts.values())
    return _Frame(found, highest, bottom=130, least_step=1).chart(counts)


def runs(days: Iterable[date]) -> list[list[date]]:
    """Ordered days, cut wherever one is missing."""
    groups = groupby(enumerate(days), key=lambda pair: pair[1] - timedelta(days=pair[0]))
    return [[day for _, day in run] for _, run in groups]
