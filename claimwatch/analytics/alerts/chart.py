"""A backtest as a picture: each signal against its baseline, with the episodes shaded."""

from collections.abc import Callable, Iterator
from xml.sax.saxutils import escape

import numpy as np

from claimwatch.analytics.alerts.counts import Floats
from claimwatch.analytics.alerts.detector import Detection, Track

_BARS = "▁▂▃▄▅▆▇█"
_WIDTH, _LEFT, _RIGHT, _PANEL, _ABOVE = 1000, 70, 45, 120, 44
_STYLE = """text{font:12px sans-serif;fill:#333}path{fill:none;stroke-linecap:round}
.observed{stroke:#1f4e79;stroke-width:1.3}.expected{stroke:#777;stroke-dasharray:3 3}
.axis{stroke:#ccc}.rise{fill:#e69f00;opacity:.3}.gap{fill:#888;opacity:.3}circle{fill:#c0392b}"""


def sparklines(detection: Detection, width: int) -> Iterator[str]:
    """A line for each signal, with marks beneath: ^ for an alert and x for a gap."""
    counts, tracks = detection.counts, _worth_showing(detection)
    margin = max(len(track.signal) for track in tracks) + 2
    columns = min(max(width - margin, 24), len(counts))
    edges = -(-np.arange(columns) * len(counts) // columns)
    for track in tracks:
        highest = np.fmax.reduceat(track.observed, edges)
        heights = highest / _top(highest) * (len(_BARS) - 1)
        bars = (" " if np.isnan(height) else _BARS[round(height)] for height in heights)
        yield f"{track.signal:{margin}}{''.join(bars)}"
        marks = [" "] * columns
        for alert in detection.alerts:
            if alert.signal == track.signal or (alert.signal == "gap" and track is tracks[0]):
                index = max((alert.start - counts.start) // counts.step, 0)
                marks[index * columns // len(counts)] = "x" if alert.signal == "gap" else "^"
        if marked := "".join(marks).rstrip():
            yield " " * margin + marked
    first, last = (f"{counts.time(index):%Y-%m-%d}" for index in (0, len(counts) - 1))
    yield f"{'':{margin}}{first} {last:>{max(columns - 11, 0)}}"


def svg(detection: Detection) -> str:
    counts, tracks = detection.counts, _worth_showing(detection)
    height = len(tracks) * (_PANEL + _ABOVE) + 50

    def x(index: float) -> float:
        return _LEFT + (_WIDTH - _LEFT - _RIGHT) * index / len(counts)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}">',
        f'<style>{_STYLE}</style><rect width="100%" height="100%" fill="white"/>',
    ]
    for episode in detection.episodes:
        left, right = (x((at - counts.start) / counts.step) for at in (episode.start, episode.end))
        parts.append(
            f'<rect class="{"gap" if episode.is_gap else "rise"}" x="{left:.1f}" y="{_ABOVE}" '
            f'width="{max(right - left, 2):.1f}" height="{height - _ABOVE - 50}">'
            f"<title>{escape(f'{episode.span}: {episode.summary}')}</title></rect>"
        )
    for place, track in enumerate(tracks, 1):
        parts += _panel(detection, track, x, place * (_PANEL + _ABOVE))
    parts += (
        f'<text x="{x(index + 0.5):.0f}" y="{height - 32}" text-anchor="middle">'
        f"{counts.time(index):%Y-%m-%d}</text>"
        for index in np.unique(np.linspace(0, len(counts) - 1, 7).round())
    )
    key = "Solid: observed. Dashed: expected. Dots: alerts. Orange: episodes. Grey: gaps."
    return "\n".join([*parts, f'<text x="{_LEFT}" y="{height - 10}">{key}</text></svg>\n'])


def _panel(
    detection: Detection, track: Track, x: Callable[[float], float], floor: int
) -> Iterator[str]:
    counts, top = detection.counts, _top(np.fmax(track.observed, track.expected))

    def y(value: float) -> float:
        return floor - _PANEL * value / top

    title = track.signal + (f", of {track.of}" if track.of else "")
    yield f'<text x="{_LEFT}" y="{floor - _PANEL - 8}" font-weight="bold">{title}</text>'
    for value in (0, top):
        label = f"{value:.1%}" if track.of else f"{value:,.0f}"
        yield f'<path class="axis" d="M{_LEFT} {y(value):.1f}H{_WIDTH - _RIGHT}"/>'
        yield f'<text x="{_LEFT - 6}" y="{y(value) + 4:.0f}" text-anchor="end">{label}</text>'
    for name, line in (("expected", track.expected), ("observed", track.observed)):
        steps = (
            f"{'L' if i and np.isfinite(line[i - 1]) else 'M'}{x(i + 0.5):.1f} {y(line[i]):.1f}h0"
            for i in map(int, np.flatnonzero(np.isfinite(line)))
        )
        yield f'<path class="{name}" d="{"".join(steps)}"/>'
    for alert in detection.alerts:
        if alert.signal == track.signal and alert.step == counts.step and alert.observed:
            centre = x((alert.start - counts.start) / counts.step + 0.5)
            yield f'<circle cx="{centre:.1f}" cy="{y(alert.observed):.1f}" r="3"/>'


def _worth_showing(detection: Detection) -> list[Track]:
    """Of the eighteen claims, only those that alerted."""
    alerted = {alert.signal for alert in detection.alerts}
    tracks = detection.tracks
    return [t for t in tracks if t.signal in alerted or "claim" not in t.signal] or tracks


def _top(values: Floats) -> float:
    return float(np.nan_to_num(values).max()) or 1.0
