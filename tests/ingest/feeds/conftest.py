import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from claimwatch.cli.feeds import open_feed
from claimwatch.ingest.feeds import cursors
from claimwatch.ingest.feeds.following import Follower
from claimwatch.records import Coverage, Post, Removal
from tests.ingest.feeds.networks import wait_until


@pytest.fixture(autouse=True)
def offline(home, tmp_path, monkeypatch):
    """No test can reach a real network: a feed that is not given a server has no usable one."""
    for network in ("BLUESKY", "MASTODON", "X"):
        monkeypatch.setenv(f"CLAIMWATCH_{network}_URL", "none://")
    monkeypatch.setenv("CLAIMWATCH_MASTODON_POLL_SECONDS", "0.05")
    monkeypatch.setenv("CLAIMWATCH_FEED_BATCH_SECONDS", "0.2")


class Hurried(threading.Event):
    """Notes each back-off, and does not sit through it."""

    def __init__(self):
        super().__init__()
        self.waits = []

    def wait(self, timeout=None):
        self.waits.append(timeout)
        return super().wait(0.01)


class Run:
    def __init__(self):
        self.events, self.notes, self.stop = [], [], Hurried()

    def until(self, condition):
        wait_until(lambda: condition() or self.future.done())
        if self.future.done():
            self.future.result()
        assert condition()

    def fails(self):
        return self.future.exception(120)

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    @property
    def ids(self):
        return [post.id.rpartition("/")[2] for post in self.of(Post)]

    @property
    def removed(self):
        return [(removal.kind, removal.target) for removal in self.of(Removal)]

    @property
    def covered(self):
        ends = {each.start: each.end for each in self.of(Coverage) if each.complete}
        return sorted(ends.items())

    def said(self, words):
        return any(words in note for note in self.notes)


@pytest.fixture
def following(home, tmp_path):
    """Follow a feed in a thread, for the length of a `with` block."""

    @contextmanager
    def follow(network, server, *, dataset="default", terms="climate change", deliver=None):
        (tmp_path / "terms.txt").write_text(terms)
        feed, run = open_feed(network, server, tmp_path / "terms.txt"), Run()

        def take(events):
            if deliver:
                deliver(events)
            run.events += events

        with cursors.held(home, dataset, feed) as file, ThreadPoolExecutor(1) as pool:
            follower = Follower(feed, file, take, run.stop, run.notes.append, 0.05)
            run.totals, run.future = follower.totals, pool.submit(follower.run)
            try:
                yield run
            finally:
                run.stop.set()

    return follow
