"""Tell each receiver once that an episode opened, and once that it ended.

What is owed is worked out from the episodes and the record of tries, so it outlives a restart.
A crash between a send and its record repeats that one message, and never loses it.
"""

import logging
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from claimwatch.analytics.alerts.ledger import Entry, entry_of
from claimwatch.analytics.alerts.messages import Event, Message, message
from claimwatch.analytics.alerts.receivers import Receiver
from claimwatch.analytics.sql import seconds
from claimwatch.store.connection import Store

log = logging.getLogger(__name__)

GIVE_UP_AFTER = timedelta(days=7)
_OLD_NEWS = timedelta(days=1)  # a receiver that is added later is not told of it
_FIRST_WAIT, _LONGEST_WAIT = timedelta(seconds=15), timedelta(minutes=10)

_RECENT = """
SELECT * FROM episodes WHERE pages AND (is_open OR toUnixTimestamp(updated_at) > %(since)s)
ORDER BY start, id
"""
_TRIES = """
SELECT * FROM deliveries FINAL WHERE dataset = %(dataset)s AND episode = %(episode)s
"""


def deliver_due(store: Store, receivers: Sequence[Receiver], base_url: str, now: datetime) -> None:
    down: set[Receiver] = set()
    for row in store.rows(_RECENT, since=seconds(now - GIVE_UP_AFTER)):
        is_news = row["is_open"] or row["updated_at"] > now - _OLD_NEWS
        entry = entry_of(row)
        tries = _tries(store, entry)
        owed = [r for r in receivers if is_news or (r.digest, "opened") in tries]
        ready = [r for r in owed if r not in down and not _is_waiting(r, tries, now)]
        down |= _send(store, entry, ready, tries, base_url, now)


def deliver(
    store: Store, entry: Entry, receivers: Sequence[Receiver], base_url: str, now: datetime
) -> set[Receiver]:
    """Send what these receivers have not had, however old. Returns those that failed."""
    return _send(store, entry, receivers, _tries(store, entry), base_url, now)


_Tries = dict[tuple[str, str], dict[str, Any]]  # by receiver and event


def _tries(store: Store, entry: Entry) -> _Tries:
    rows = store.rows(_TRIES, dataset=entry.dataset, episode=entry.episode.id)
    return {(row["receiver"], row["event"]): row for row in rows}


def _is_waiting(receiver: Receiver, tries: _Tries, now: datetime) -> bool:
    return any(
        now < row["tried_at"] + min(_FIRST_WAIT * 2 ** min(row["tries"] - 1, 10), _LONGEST_WAIT)
        for row in tries.values()
        if row["receiver"] == receiver.digest and not row["sent"]
    )


def _send(
    store: Store,
    entry: Entry,
    receivers: Sequence[Receiver],
    tries: _Tries,
    base_url: str,
    now: datetime,
) -> set[Receiver]:
    @cache
    def written(event: Event) -> Message:
        return message(store, entry, event, base_url)

    events: tuple[Event, ...] = ("opened",) if entry.episode.is_open else ("opened", "ended")
    failed = set()
    for receiver in receivers:
        for event in events:
            before = tries.get((receiver.digest, event), {"sent": False, "tries": 0})
            if before["sent"]:
                continue
            sent = receiver.send(written(event))
            key = {"dataset": entry.dataset, "episode": entry.episode.id, "event": event}
            outcome = {"sent": sent, "tries": before["tries"] + 1, "tried_at": now}
            store.insert("deliveries", [key | {"receiver": receiver.digest} | outcome])
            if not sent:
                log.warning("The message on %s did not reach %s.", entry.episode.id, receiver.name)
                failed.add(receiver)
                break
    return failed
