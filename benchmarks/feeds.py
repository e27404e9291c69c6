"""How fast Bluesky catches up, and what deletions cost as the store grows.

    python benchmarks/feeds.py [--events 200000] [--posts 1000000] [--notices 600000]

The server is a second process on loopback. No post is classified.
"""

import argparse
import json
import multiprocessing
import statistics
import tempfile
import threading
import time
from datetime import UTC, datetime
from pathlib import Path

from websockets.sync.server import serve

from claimwatch.ingest.feeds import cursors, search_terms
from claimwatch.ingest.feeds.bluesky import Bluesky
from claimwatch.ingest.feeds.following import Follower
from claimwatch.ingest.feeds.settings import FeedSettings
from claimwatch.records import Removal
from claimwatch.settings import Settings
from claimwatch.store import purge, removals
from claimwatch.store.connection import Store

URI = "at://did:plc:{0}/app.bsky.feed.post/{0}"
URI_SQL = "concat('at://did:plc:', toString(n), '/app.bsky.feed.post/', toString(n))"


def send_events(events, ports):
    now = datetime.now(UTC).isoformat()

    def send(connection):
        for seq in range(1, events + 1):
            text = (
                "climate change" if seq == events else "A walk by the river, and then lunch. " * 3
            )
            payload = {
                "$type": "network.bsky.jetstream.subscribeEvents#commit",
                "seq": seq,
                "did": "did:plc:a",
                "time": now,
                "rkey": str(seq),
                "operation": "create",
                "collection": "app.bsky.feed.post",
                "record": {"text": text, "createdAt": now},
            }
            connection.send(json.dumps({"$type": "message", "payload": payload}))
        threading.Event().wait()

    with serve(send, "127.0.0.1", 0, compression=None, ping_interval=None) as server:
        ports.put(server.socket.getsockname()[1])
        server.serve_forever()


def catch_up(home, events):
    ports, stop = multiprocessing.Queue(), threading.Event()
    server = multiprocessing.Process(target=send_events, args=(events, ports), daemon=True)
    server.start()
    terms = search_terms.read(search_terms.DEFAULT)
    feed = Bluesky(FeedSettings(), terms, f"ws://127.0.0.1:{ports.get()}")

    def deliver(batch):
        if len(batch) > 1:  # the last event is the only post on the subject
            stop.set()

    started = time.perf_counter()
    with cursors.held(home, "default", feed) as file:
        Follower(feed, file, deliver, stop, lambda _: None, 0.2).run()
    print(f"catching up: {events / (time.perf_counter() - started):,.0f} events a second")
    server.kill()


def deletions(store, posts, notices):
    store.command(
        "INSERT INTO posts (dataset, platform, key, id, author, author_id, created_at, text) "
        f"SELECT 'default', 'bluesky', {URI_SQL} AS uri, uri, hex(n), hex(n), now() - n % 7e6, uri "
        f"FROM (SELECT 2 * number AS n FROM numbers({posts}))"
    )
    store.command(
        f"INSERT INTO notices SELECT 'bluesky', 'post', {URI_SQL}, now() - INTERVAL 1 DAY "
        f"FROM (SELECT 2 * number + 1 AS n FROM numbers({notices}))"
    )
    store.command("INSERT INTO purges SELECT now() - INTERVAL 6 HOUR")
    seconds = []
    for batch in range(10):
        numbers = [2 * (n * posts // 10 + batch) + 1 for n in range(10)]
        some = [Removal(platform="bluesky", kind="post", target=URI.format(n)) for n in numbers]
        some.append(Removal(platform="bluesky", kind="author", target=f"did:plc:x{batch}"))
        started = time.perf_counter()
        removals.write(store, some)
        seconds.append(time.perf_counter() - started)
    print(f"11 deletions of posts never stored: {1000 * statistics.median(seconds):.0f} ms")
    removals.write(store, [Removal(platform="bluesky", kind="post", target=URI.format(0))])
    started = time.perf_counter()
    purge.purge(store)
    print(f"purging one post from {posts:,}: {time.perf_counter() - started:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=200_000)
    parser.add_argument("--posts", type=int, default=1_000_000)
    parser.add_argument("--notices", type=int, default=600_000)
    sizes = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        catch_up(Path(folder), sizes.events)
        with Store(Settings(home=folder, clickhouse_url=None)) as store:
            deletions(store, sizes.posts, sizes.notices)
