"""Where each mark of the bulletin's two charts goes. The template draws them as SVG."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby

from claimwatch.dashboards.report.findings import Findings

WIDTH, LEFT, RIGHT, TOP = 720, 48, 716, 24
_WIDEST_GAP = 2  # days; an archive can be mostly gaps, which would leave no room for its posts
_BETWEEN_DATES = 76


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
    line: str
    band: str


class _Frame:
    def __init__(self, found: Findings, highest: float, bottom: int, least_step: float) -> None:
        self._found, self._bottom = found, bottom
        self._coverage = {point.start.date(): point.coverage for point in found.points}
        self._gaps = _runs(day for day, kind in self._coverage.items() if kind == "gap")
        narrowed = {day: min(1, _WIDEST_GAP / len(gap)) for gap in self._gaps for day in gap}
        slot = (RIGHT - LEFT) / sum(narrowed.get(day, 1) for day in self._coverage)
        self._edges: dict[date, tuple[float, float]] = {}
        x = float(LEFT)
        for day in self._coverage:
            self._edges[day] = x, (x := x + slot * narrowed.get(day, 1))
        rough = max(highest / 5, least_step)
        unit = 10 ** math.floor(math.log10(rough))
        self._step: float = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
        self._steps = max(1, math.ceil(highest / self._step - 1e-9))

    def x(self, day: date) -> float:
        return round(sum(self._edges[day]) / 2, 2)

    def y(self, value: float) -> float:
        return round(self._bottom - value / (self._step * self._steps) * (self._bottom - TOP), 2)

    def chart(self, values: dict[date, tuple[float, float]], line: str, band: str) -> Chart:
        found = self._found
        has_context = min(self._edges) < found.first
        return Chart(
            bottom=self._bottom,
            levels=[(self.y(n * self._step), n * self._step) for n in range(self._steps + 1)],
            dates=self._dates(),
            period=self._span(found.first, found.last) if has_context else None,
            gaps=[self._span(gap[0], gap[-1]) for gap in self._gaps],
            episodes=[
                self._span(*spell.entry.episode.days, str(number))
                for number, spell in enumerate(found.spells, 1)
            ],
            marks=[
                Mark(self._span(d, d), self.y(top), self.y(part), self._coverage[d] == "partial")
                for d, (top, part) in values.items()
            ],
            line=line,
            band=band,
        )

    def _span(self, first: date, last: date, label: str = "") -> Span:
        start, end = (min(max(day, min(self._edges)), max(self._edges)) for day in (first, last))
        left, right = self._edges[start][0], self._edges[end][1]
        return Span(round(left, 2), round(right - left, 2), label)

    def _dates(self) -> list[tuple[float, str]]:
        """As many as fit: the period's start, then each day after a gap, then regular ones."""
        days = [day for day, kind in self._coverage.items() if kind != "gap"]
        start = next(day for day in days if day >= self._found.first)
        is_long = len(days) > 100
        wanted = [
            *([] if is_long else [start]),
            *(run[0] for run in _runs(days)),
            *(day for day in days if (day.day == 1 if is_long else (day - start).days % 7 == 0)),
            *(days if len(days) <= 14 else []),
        ]
        placed: dict[float, str] = {}
        spans_years = days[-1] - days[0] > timedelta(days=365)
        for day in wanted:
            x = self.x(day)
            if x < RIGHT - 14 and all(abs(x - other) >= _BETWEEN_DATES for other in placed):
                placed[x] = f"{day:%b %Y}" if spans_years else f"{day.day} {day:%b}"
        return sorted(placed.items())


def share_chart(found: Findings) -> Chart:
    shares = {p.start.date(): s for p in found.points if (s := p.contrarian_share) is not None}
    expected = {each.start.date(): each for each in found.band}
    highest = max([*shares.values(), *(each.high for each in found.band)])
    frame = _Frame(found, highest, bottom=200, least_step=0.01)

    def through(days: Iterable[date], value: Callable[[date], float]) -> str:
        return "L".join(f"{frame.x(day)} {frame.y(value(day))}" for day in days)

    return frame.chart(
        {day: (share, 0) for day, share in shares.items()},
        line="".join(f"M{through(run, shares.__getitem__)}" for run in _runs(shares)),
        band="".join(
            f"M{through(run, lambda day: expected[day].high)}"
            f"L{through(reversed(run), lambda day: expected[day].low)}Z"
            for run in _runs(expected)
        ),
    )


def volume_chart(found: Findings) -> Chart:
    counts: dict[date, tuple[float, float]] = {
        p.start.date(): (p.posts, p.contrarian or 0) for p in found.points if p.posts
    }
    highest = max(posts for posts, _ in counts.values())
    return _Frame(found, highest, bottom=140, least_step=1).chart(counts, line="", band="")


def _runs(days: Iterable[date]) -> list[list[date]]:
    """Ordered days, cut wherever one is missing."""
    groups = groupby(enumerate(days), key=lambda pair: pair[1] - timedelta(days=pair[0]))
    return [[day for _, day in run] for _, run in groups]
