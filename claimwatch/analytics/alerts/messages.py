"""The message for an episode. It is written when it is sent, so no copy of a post is kept."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlencode

from claimwatch.analytics.alerts.ledger import Entry
from claimwatch.analytics.explain import prose
from claimwatch.analytics.explain.explanation import explain
from claimwatch.store.connection import Store

Event = Literal["opened", "ended"]

_TOP_WORDS, _TOP_REPEATS = 6, 2
# Receivers differ in their markup and in how to escape it. Full-width twins mean nothing to any.
_TWINS = {ord(mark): ord(mark) + 0xFEE0 for mark in "@#<>&*_~`|[]{}\\^$"}
_LINK_PARTS = re.compile(r":(?=\S)|(?<=\w)\.(?=[^\W\d])|(?<=\d)\.(?=\d+\.\d)")


@dataclass(frozen=True)
class Message:
    title: str
    body: str


def inert(text: str) -> str:
    """Text that reads the same, but cannot mention anyone, be markup, or become a link."""
    visible = "".join(" " if unicodedata.category(char)[0] in "CZ" else char for char in text)
    unlinked = _LINK_PARTS.sub(lambda found: "\u2236" if found[0] == ":" else "\u2024", visible)
    return " ".join(unlinked.translate(_TWINS).split())


def message(store: Store, entry: Entry, event: Event, base_url: str) -> Message:
    episode = entry.episode
    view = urlencode({"dataset": entry.dataset, "episode": episode.id})
    # The link comes early, since some receivers cut a long message short.
    lines = [f"{episode.headline}.", episode.span, f"{base_url.rstrip('/')}/?{view}"]
    if entry.trigger:
        lines.append(inert(entry.correction))
    if not episode.is_gap:
        found = explain(store, entry.dataset, episode.start, episode.end, _TOP_WORDS)
        lines += ["", *prose.lines(found, inert, _TOP_REPEATS)]
    kind = "Collection gap" if episode.is_gap else "Spike"
    return Message(f"{kind} {event}: {entry.dataset}, {episode.id}", "\n".join(lines))
