"""A worker's throughput beside the embedded loop's, then its delay at half that throughput.

python -m benchmarks.cluster_speed POSTS_FILE --posts 20000 --seconds 60

Both rates leave out starting up, reading the file and recounting days. The worker shares the cores
with the broker and the store, and all settings are the defaults. It is given no text twice, since
one that it remembers would skip the model.
"""

import argparse
import json
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np

from claimwatch.classifiers.classifier import Classifier
from claimwatch.ingest.files import read_files
from claimwatch.records import Post
from claimwatch.settings import Settings
from claimwatch.store.connection import Store
from claimwatch.stream_processors.embedded import load
from tests.cluster.broker import Broker, until
from tests.cluster.rig import Cluster

TICK = 0.2
RECENT = """
SELECT platform, key FROM current_posts WHERE dataset = 'paced' AND stored_at > now() - 20
"""


def distinct_posts(path):
    seen = set()
    for record in read_files([path]):
        if isinstance(record, Post) and seen.isdisjoint(names := {record.text, record.key}):
            seen |= names
            yield record


def embedded_rate(posts, home):
    classifier = Classifier()
    with Store(Settings(home=home, clickhouse_url=None)) as store:
        store.command("SELECT 1")
        started = time.monotonic()
        load(posts, "default", store, classifier)
        return len(posts) / (time.monotonic() - started)


def worker_rate(cluster, posts):
    cluster.publish(posts)
    worker = cluster.start("worker").ready()
    started = time.monotonic()
    until(lambda: worker.metrics()["claimwatch_posts_total"] >= len(posts), "it is done", 3600)
    rate = len(posts) / (time.monotonic() - started)
    assert cluster.stored() == len(posts)
    return rate


def delays(cluster, posts, rate):
    """From just before a post is sent until a query, repeated every TICK, has returned it."""
    sent, seen = {}, {}

    def publish():
        started = time.monotonic()
        while len(sent) < len(posts):
            due = posts[len(sent) : int((time.monotonic() - started) * rate)]
            sent.update({(post.platform, post.key): time.monotonic() for post in due})
            cluster.publish(due, "paced")
            time.sleep(TICK)

    def all_seen():
        rows = cluster.store.rows(RECENT)
        now = time.monotonic()
        for row in rows:
            seen.setdefault((row["platform"], row["key"]), now)
        return len(seen) == len(posts)

    with ThreadPoolExecutor(1) as pool:
        publishing = pool.submit(publish)
        until(all_seen, "every post can be queried", len(posts) / rate + 300)
        publishing.result()
    return [seen[post] - sent[post] for post in sent]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--posts", type=int, default=20_000)
    parser.add_argument("--seconds", type=float, default=60, help="at most, at half the rate")
    options = parser.parse_args()
    found = distinct_posts(options.file)
    posts = list(islice(found, options.posts))

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        embedded = embedded_rate(posts, folder / "embedded")
        with Broker(folder) as broker, Cluster(broker, folder) as cluster:
            worker = worker_rate(cluster, posts)
            if not (unseen := list(islice(found, int(options.seconds * worker / 2)))):
                parser.error("the file has no texts left for timing the delay; lower --posts")
            waits = delays(cluster, unseen, worker / 2)
    result = {
        "posts": len(posts),
        "embedded_posts_a_second": round(embedded, 1),
        "worker_posts_a_second": round(worker, 1),
        "ratio": round(worker / embedded, 3),
        "paced_posts": len(waits),
        **{f"delay_p{p}_seconds": round(np.percentile(waits, p), 2) for p in (50, 95, 100)},
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
