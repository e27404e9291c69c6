"""Neighbouring alerts as one episode. Gaps and rises never share one."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from itertools import takewhile

from claimwatch.analytics.alerts.counts import DAY, HOUR, STEP_NAMES
from claimwatch.classifiers.taxonomy import CLAIMS
from claimwatch.rounding import percent

_QUIET_DAYS, _QUIET_HOURS = DAY, 6 * HOUR  # that an episode of rises can span


@dataclass(frozen=True)
class Alert:
    """One signal in one day or hour. A share is 0 to 1, `of` a column; anything else is a count."""

    signal: str
    of: str | None
    start: datetime
    step: timedelta
    observed: float | None
    expected: float | None
    p_value: float | None
    excess: float  # posts beyond those expected

    @property
    def end(self) -> datetime:
        return self.start + self.step

    @property
    def ratio(self) -> float:
        return (self.observed or 0) / (self.expected or 1)

    def __str__(self) -> str:
        if self.signal == "gap" and not self.observed:
            return "no posts were collected"
        if self.expected is None:
            return f"posts were collected in only part of the {STEP_NAMES[self.step]}"
        claim = self.signal.removeprefix("claim:")
        name = f"claim {claim} ({CLAIMS[claim]})" if claim in CLAIMS else self.signal
        name = name.replace("_share", " share" if self.of else " volume")
        if self.of:
            of = " of contrarian posts" if self.of == "contrarian" else ""
            return f"{name} {percent(self.observed or 0)}{of}, expected {percent(self.expected)}"
        posts = f"{self.observed:,.0f} posts {'a day' if self.step == DAY else 'an hour'}"
        return f"{name.replace('gap', 'only')} {posts}, expected {self.expected:,.0f}"


@dataclass(frozen=True)
class Episode:
    id: str
    step: timedelta  # an hour if any of its alerts is hourly
    start: datetime
    end: datetime  # the end of its last day or hour
    peak: datetime
    is_open: bool
    signals: list[str]
    summary: str
    peaks: list[Alert] = field(default_factory=list)  # each signal where it stood highest

    @property
    def is_gap(self) -> bool:
        return self.signals == ["gap"]

    @property
    def days(self) -> tuple[date, date]:
        return self.start.date(), (self.end - HOUR).date()

    def touches(self, first: date, last: date) -> bool:
        return self.days[0] <= last and self.days[1] >= first

    @property
    def headline(self) -> str:
        """The summary, for where figures of the whole episode stand beside it."""
        return self.summary if self.is_gap else f"At the peak: {self.summary}"

    @property
    def span(self) -> str:
        if self.step == HOUR:
            return f"{self.start:%Y-%m-%d %H:%M} to {self.end:%Y-%m-%d %H:%M} UTC"
        return " to ".join(map(str, sorted(set(self.days))))


def episode_id(start: datetime, step: timedelta, is_gap: bool) -> str:
    return start.strftime("%Y-%m-%d" if step == DAY else "%Y-%m-%dT%H") + "-gap" * is_gap


def episodes(alerts: Iterable[Alert], now: datetime) -> list[Episode]:
    """`alerts` come in the order in which they could be known. No later one reopens an episode."""
    runs: list[_Run] = []
    for alert in alerts:
        kin = (run for run in reversed(runs) if run.is_gap == (alert.signal == "gap"))
        if not ((latest := next(kin, None)) and latest.take(alert)):
            runs.append(_Run(alert))
    return sorted((run.episode(now) for run in runs), key=lambda episode: episode.start)


class _Run:
    def __init__(self, alert: Alert) -> None:
        self.alerts = [alert]
        self.is_gap = alert.signal == "gap"
        self.start, self.end = alert.start, alert.end
        self.open_until = _open_until(alert)

    def take(self, alert: Alert) -> bool:
        if alert.end > self.open_until:
            return False
        if not self._is_in_its_hours(alert):
            self.start, self.end = min(self.start, alert.start), alert.end
            self.open_until = max(self.open_until, _open_until(alert))
        self.alerts.append(alert)
        return True

    def _is_in_its_hours(self, day: Alert) -> bool:
        """Whether most of a day's excess lies in hours that alerted, which place it better."""
        if day.step != DAY or self.is_gap:
            return False
        today = takewhile(lambda alert: alert.start >= day.start, reversed(self.alerts))
        hours = [alert for alert in today if alert.step == HOUR and alert.signal == day.signal]
        return 2 * sum(alert.excess for alert in hours) >= day.excess

    def episode(self, now: datetime) -> Episode:
        by_signal: dict[str, list[Alert]] = {}
        for alert in self.alerts:
            by_signal.setdefault(alert.signal, []).append(alert)
        highest = min if self.is_gap else max
        peaks = [highest(alerts, key=lambda alert: alert.ratio) for alerts in by_signal.values()]
        peaks.sort(key=lambda alert: min(a.p_value or 0 for a in by_signal[alert.signal]))
        first, summary = self.alerts[0], "; ".join(map(str, peaks))
        return Episode(
            id=episode_id(first.start, first.step, self.is_gap),
            step=min(alert.step for alert in self.alerts),
            start=self.start,
            end=self.end,
            peak=max(peaks[0].start, self.start),
            is_open=now < self.open_until,
            signals=[alert.signal for alert in peaks],
            summary=f"Gap: {summary}" if self.is_gap else summary[0].upper() + summary[1:],
            peaks=peaks,
        )


def _open_until(alert: Alert) -> datetime:
    """The end of the last day or hour whose alert would still join this one."""
    if alert.signal == "gap":
        return alert.end + alert.step
    if alert.step == DAY:
        return alert.end + _QUIET_DAYS + DAY
    # An hour's alert also waits for the verdict on its day.
    return max(alert.end + _QUIET_HOURS + HOUR, alert.start.replace(hour=0) + DAY)
