"""The stored record of episodes, which messages, Grafana and analysts' corrections hang on."""

import threading
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from claimwatch.analytics.alerts.counts import DAY, HOUR, STEP_NAMES
from claimwatch.analytics.alerts.episodes import Episode, episode_id
from claimwatch.analytics.alerts.settings import AlertSettings
from claimwatch.analytics.alerts.stored_counts import (
    Origin,
    origin_of,
    recorded_origins,
    stored_counts,
)
from claimwatch.analytics.selection import Selection
from claimwatch.analytics.sql import seconds
from claimwatch.errors import UserError
from claimwatch.store import memo
from claimwatch.store.connection import Store

if TYPE_CHECKING:
    from claimwatch.analytics.alerts.detector import Detection

# An episode pages if a feed had begun by its end, and it is this fresh when it is first found.
_BEGAN_WITHIN, _ENDED_WITHIN = timedelta(days=14), timedelta(days=2)
EPOCH = datetime.fromtimestamp(0, UTC)
_EVALUATED = "SELECT 1 FROM evaluations FINAL WHERE dataset = %(dataset)s AND inputs = %(inputs)s"
_catching_up = threading.Lock()  # one view of the page asks several times at once


@dataclass(frozen=True)
class Entry:
    dataset: str
    episode: Episode
    pages: bool
    trigger: str = ""  # an analyst's, if any
    note: str = ""

    @property
    def correction(self) -> str:
        return f"An analyst set the trigger: {self.trigger}. {self.note}".strip()


def entries(store: Store, dataset: str, since: datetime = EPOCH) -> list[Entry]:
    """Those that are open or that end after `since`, oldest first."""
    rows = store.rows(
        """
        SELECT * FROM episodes
        WHERE dataset = %(dataset)s AND (is_open OR toUnixTimestamp(end) > %(since)s)
        ORDER BY start, id
        """,
        dataset=dataset,
        since=seconds(since),
    )
    return list(map(entry_of, rows))


def entry_of(row: dict[str, Any]) -> Entry:
    same = {name: row[name] for name in ("id", "start", "end", "peak", "signals", "summary")}
    episode = Episode(**same, step=DAY if row["step"] == "day" else HOUR, is_open=row["is_open"])
    return Entry(row["dataset"], episode, row["pages"], row["trigger"], row["note"])


def correct(store: Store, dataset: str, episode: str, trigger: str, note: str) -> None:
    """An empty trigger takes a correction back."""
    row = {"dataset": dataset, "episode": episode, "trigger": trigger, "note": note}
    store.insert("trigger_corrections", [row])


def named(listed: list[Entry], name: str) -> Entry:
    for entry in listed:
        if entry.episode.id == name:
            return entry
    raise UserError(f"There is no episode {name!r}. `claimwatch alerts` lists them.")


def evaluate(
    store: Store,
    dataset: str,
    origin: Origin,
    false_alerts_a_month: float,
    now: datetime,
    since: datetime = EPOCH,
) -> tuple[list[Entry], "Detection | None"]:
    """Run the detector, and bring the record after `since` into line with it."""
    # These load SciPy, which would be a third of the time of a command that only reads the record.
    from claimwatch.analytics.alerts.baseline import history_start
    from claimwatch.analytics.alerts.detector import detect

    first = max(date.fromordinal(history_start(since.toordinal())), EPOCH.date())
    with memo.checked(store, dataset) as mark:
        counts = stored_counts(store, Selection(dataset, first), origin, now)
    detection = detect(counts, false_alerts_a_month) if counts else None
    old = {entry.episode.id: entry for entry in entries(store, dataset, since)}
    new: dict[str, Entry] = {}
    for found in detection.episodes if detection else ():
        if found.end > since:
            unclaimed = [entry for name, entry in old.items() if name not in new]
            episode = _continued(found, unclaimed, since)
            fresh = episode.start > now - _BEGAN_WITHIN and episode.end > now - _ENDED_WITHIN
            pages = fresh and origin.collected_before(episode.end)
            entry = old.get(episode.id) or Entry(dataset, episode, pages)
            new[episode.id] = replace(entry, episode=episode)

    withdrawn = []
    for name in old.keys() - new.keys():
        # What people were told of stays on record, as does what is older than the posts still held.
        entry = old[name]
        if entry.pages or not counts or entry.episode.end <= max(counts.start, since):
            new[name] = replace(entry, episode=replace(entry.episode, is_open=False))
        else:
            withdrawn.append(_row(entry) | {"withdrawn": True})
    changed = [_row(e) for name, e in new.items() if name not in old or _row(e) != _row(old[name])]
    store.insert("episode_states", changed + withdrawn)
    if not origin.is_live and since == EPOCH:
        inputs = _inputs(mark, false_alerts_a_month)
        if not store.rows(_EVALUATED, dataset=dataset, inputs=inputs):
            store.insert("evaluations", [{"dataset": dataset, "inputs": inputs}])
    return sorted(new.values(), key=lambda entry: entry.episode.start), detection


def evaluate_now(store: Store, dataset: str) -> tuple[list[Entry], "Detection | None"]:
    """`evaluate` over the whole dataset, with the budget that the settings give."""
    budget = AlertSettings().false_alerts_a_month
    return evaluate(store, dataset, origin_of(store, dataset), budget, datetime.now(UTC))


def catch_up(store: Store, dataset: str) -> None:
    """A feed's analytics keep its episodes current, but perhaps nothing looks at an archive."""
    if dataset not in recorded_origins(store):
        with _catching_up, memo.checked(store, dataset) as mark:
            inputs = _inputs(mark, AlertSettings().false_alerts_a_month)
            if not store.rows(_EVALUATED, dataset=dataset, inputs=inputs):
                evaluate_now(store, dataset)


def _inputs(mark: int, false_alerts_a_month: float) -> str:
    return f"{mark} {false_alerts_a_month} {version('claimwatch')}"


def _continued(found: Episode, stored: list[Entry], since: datetime) -> Episode:
    """Late posts can move an episode's edges. To those who were told of it, it is the same one."""
    kin = [
        entry
        for entry in stored
        if (entry.pages or entry.episode.start < since) and _is_same(entry.episode, found, since)
    ]
    if not kin:
        return found
    known = kin[-1].episode
    told_it_ended = kin[-1].pages and not known.is_open
    if told_it_ended and found.is_open and found.end > known.end:
        name = episode_id(known.end, HOUR, found.is_gap)
        return replace(found, id=name, start=known.end, peak=max(found.peak, known.end))
    return replace(
        found,
        id=known.id,
        start=known.start,
        peak=known.peak if found.is_gap else max(found.peak, known.start),
        is_open=found.is_open and not told_it_ended,
    )


def _is_same(known: Episode, found: Episode, since: datetime) -> bool:
    if known.is_gap != found.is_gap or found.end <= known.start:
        return False
    if found.is_gap:  # it may have begun before the counts that were read
        return found.start <= known.end or (known.is_open and found.start < since)
    return found.start < known.end


def _row(entry: Entry) -> dict[str, Any]:
    row = vars(entry.episode) | {"step": STEP_NAMES[entry.episode.step]}
    del row["peaks"]
    return row | {"dataset": entry.dataset, "pages": entry.pages, "withdrawn": False}
