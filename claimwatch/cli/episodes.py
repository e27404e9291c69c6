"""Episodes as `alerts` and `backtest` print them."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Any

from claimwatch.analytics.alerts.counts import DAY, STEP_NAMES
from claimwatch.analytics.alerts.detector import Detection
from claimwatch.analytics.alerts.episodes import Episode
from claimwatch.cli import output


def fields(episode: Episode) -> dict[str, Any]:
    """`end` is the last day or hour that is in the episode."""
    return {
        "start": _when(episode.start, episode.step),
        "end": _when(episode.end - episode.step, episode.step),
        "signals": episode.signals,
        "id": episode.id,
        "step": STEP_NAMES[episode.step],
        "peak": _when(episode.peak, episode.step),
        "is_open": episode.is_open,
        "summary": episode.summary,
        "peaks": [
            {
                "signal": alert.signal,
                "at": _when(alert.start, alert.step),
                "share_of": alert.of,
                "observed": alert.observed,
                "expected": alert.expected,
                "p_value": alert.p_value,
            }
            for alert in episode.peaks
        ],
    }


def print_episodes(episodes: Sequence[Episode]) -> None:
    output.print_table(
        ("episode", "when", "state", "at its peak"),
        ((e.id, e.span, "open" if e.is_open else "over", e.summary) for e in episodes),
    )


def print_notes(detection: Detection | None, episodes: int) -> None:
    for note in (
        detection.notes if detection else ["Too little history: nothing can be judged yet."]
    ):
        output.note(note)
    if not episodes:
        output.note("No episodes.")


def _when(at: datetime, step: timedelta) -> date:
    return at.date() if step == DAY else at
