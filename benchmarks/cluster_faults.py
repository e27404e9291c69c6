"""Random faults in the middle of batches, then a check that every post is there exactly once.

python -m benchmarks.cluster_faults --posts 100000 --faults 50
"""

import argparse
import json
import random
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from claimwatch.ingest.files import read_files
from claimwatch.ingest.kafka import dead_letters
from claimwatch.ingest.kafka.topics import Outgoing
from claimwatch.records import Post
from tests.cluster.broker import Broker, until
from tests.cluster.rig import Cluster, short_posts

FAULTS = ("kill", "stop", "join_or_leave", "broker_restart", "store_gone", "bad_messages")
BAD = (b"", b"\xff{", b'{"version": 2}', b'{"version": 1, "dataset": "default"}', bytes(950_000))


class Run:
    def __init__(self, cluster, seed):
        self.cluster, self.random = cluster, random.Random(seed)
        self.workers = [cluster.start("worker")]
        self.bad_sent = self.unasked_exits = 0

    def supervise(self):
        for place, worker in enumerate(self.workers):
            if worker.process.poll() is not None:
                print(f"A worker ended by itself:\n{worker.log}", file=sys.stderr)
                self.unasked_exits += 1
                self.workers[place] = self.cluster.start("worker")

    def strike(self, fault, posts):
        """Publish, wait until a worker is inserting, and break something just then."""
        trap = self.cluster.trap(after_writing=self.random.random() < 0.5)
        trap.fails = fault in ("kill", "store_gone")
        self.cluster.publish(posts)
        until(lambda: self.supervise() or trap.sprung.is_set(), "a worker is mid-batch")
        getattr(self, fault)(trap.released.set)
        trap.released.set()

    def kill(self, _):
        for worker in self.workers:
            worker.kill()
        self.workers = [self.cluster.start("worker")]

    def stop(self, release):
        old, self.workers = self.workers, [self.cluster.start("worker")]
        for worker in old:
            worker.process.terminate()
        release()
        for worker in old:
            worker.process.wait(120)

    def join_or_leave(self, release):
        if len(self.workers) > 1:
            self.workers.pop(self.random.randrange(2)).kill()
        else:
            self.workers.append(self.cluster.start("worker"))
            release()
            self.workers[-1].ready()

    def broker_restart(self, release):
        self.cluster.broker.kill()
        release()
        self.cluster.broker.start()

    def store_gone(self, release):
        release()
        self.cluster.stop_store()
        time.sleep(self.random.uniform(0.5, 4))
        self.cluster.start_store()

    def bad_messages(self, _):
        messages = [Outgoing(self.random.randbytes(4), value) for value in BAD]
        self.cluster.topics.send(self.cluster.kafka.topic, messages)
        self.bad_sent += len(messages)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, help="take texts from it, not short ones")
    parser.add_argument("--posts", type=int, default=100_000)
    parser.add_argument("--faults", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    posts = short_posts(range(options.posts))
    if options.file:
        texts = (record.text for record in read_files([options.file]) if isinstance(record, Post))
        posts = [replace(p, text=text) for p, text in zip(posts, cycle(texts), strict=False)]
    faults = list(islice(cycle(FAULTS), options.faults))
    random.Random(options.seed).shuffle(faults)

    with (
        tempfile.TemporaryDirectory() as folder,
        Broker(Path(folder)) as broker,
        Cluster(broker, Path(folder), session_seconds=3, batch_size=1000) as cluster,
    ):
        started = time.monotonic()
        run = Run(cluster, options.seed)
        for number, fault in enumerate(faults):
            run.strike(fault, posts[number :: len(faults)])
            print(f"{time.monotonic() - started:4.0f} s  {number + 1}: {fault}", file=sys.stderr)
        until(lambda: run.supervise() or cluster.lag() == 0, "all is committed", seconds=3600)
        cluster.assert_holds_exactly(posts)
        letters = sum(1 for _ in dead_letters.waiting(cluster.topics))
        assert letters == run.bad_sent, f"{letters} dead letters of {run.bad_sent}"
        days = cluster.store.rows("SELECT posts FROM totals WHERE step = 'day'")
        result = {
            "published": len(posts),
            "stored": cluster.stored(),
            "counted": sum(day["posts"] for day in days),
            "faults": Counter(faults),
            "bad_messages": run.bad_sent,
            "dead_letters": letters,
            "unasked_exits": run.unasked_exits,
            "direct_fetches": sum(role.log.count("passed over") for role in cluster.roles),
            "seconds": round(time.monotonic() - started),
        }
        print(json.dumps(result))


if __name__ == "__main__":
    main()
