"""Every analysing command, API route and view of the page, on 50,000 and on 5.2 million posts.

python -m benchmarks.store POSTS_FILE [--keep FOLDER] [--only commands routes views batch loading]

No model is run. With --keep, the stores are built in FOLDER/small and FOLDER/big, or taken from
there. Prints a JSON line a measurement, each the median of --runs. A command's time includes its
start. benchmarks/visits.py says how routes and views are timed.
"""

import argparse
import itertools
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
import uuid
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from benchmarks import archive, visits
from benchmarks.stopwatch import measure
from claimwatch.analytics import cycle
from claimwatch.analytics.alerts import ledger
from claimwatch.analytics.alerts.settings import ONE_A_QUARTER
from claimwatch.analytics.alerts.stored_counts import origin_of
from claimwatch.classifiers.classifier import Labels
from claimwatch.settings import Settings
from claimwatch.store import rollups
from claimwatch.store.connection import Store
from claimwatch.stream_processors.batch import process
from claimwatch.stream_processors.embedded import load

PARTS = ("commands", "routes", "views", "batch", "loading")


class NoModel:
    def begin(self, texts):
        return list

    def classify(self, texts):
        return [Labels(model="drawn", p_contrarian=0.1, contrarian=False, claim="0_0")] * len(texts)


def commands(home, size, runs):
    spans = sorted(
        {
            f"--from {a} --to {b}"
            for n, (a, b) in archive.last_days(size).items()
            if n in (3, 30, 999)
        }
    )
    lines = [
        *("daily", "alerts", "accounts", "accounts --json", "reviews"),
        *(f"{name} {span}" for name in ("words", "explain") for span in reversed(spans)),
        f"words {spans[-1]} --method paper",
        f"report {spans[-1]} --out {home}/report.html",
        f"export {spans[-1]} --out {home}/export.csv",
    ]
    environment = os.environ | {"CLAIMWATCH_HOME": str(home)}
    for line in lines:
        command = [sys.executable, "-m", "claimwatch", *line.split()]
        run = partial(subprocess.run, command, env=environment, capture_output=True, check=True)
        measure(line.replace(f"{home}/", ""), size, run, runs)
    for written in ("report.html", "export.csv"):
        (home / written).unlink()


def batch(store, size, runs, real):
    """A hundred new posts on the last day, and each kind of work that follows from them."""
    at = datetime.combine(archive.last_days(size)[1][1], datetime.min.time(), UTC)

    def arrive():
        new = [replace(post, key=uuid.uuid4().hex, created_at=at) for post in real[:100]]
        process(new, "default", store, NoModel())

    def count():
        arrive()
        rollups.refresh(store, terms=False)

    def judge():
        ledger.evaluate(store, "default", origin_of(store, "default"), ONE_A_QUARTER, at)

    arrive()
    cycle.run_once(store, at)
    measure("a batch, stored", size, arrive, runs)
    measure("its round of analytics", size, lambda: cycle.run_once(store, at), runs, arrive)
    measure("terms, every two minutes", size, lambda: rollups.refresh(store), runs, arrive)
    measure("alerts, every minute of a load", size, judge, runs, count)


def loading(path, size):
    """`replay` without its reading or its model, of as many copies of the file as it takes."""
    real = archive.real_posts(path)
    start = datetime.combine(archive.FIRST_DAY, datetime.min.time(), UTC)
    posts = (
        replace(post, key=f"{n:019}", created_at=start + timedelta(n / archive.POSTS_A_DAY))
        for n, post in zip(range(size), itertools.cycle(real))
    )
    with tempfile.TemporaryDirectory() as home, Store(Settings(home=home)) as store:
        measure("loading", size, lambda: load(posts, "default", store, NoModel()), 1)
        measure("counting what was loaded", size, lambda: rollups.refresh(store), 1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    print(json.dumps({"what": "loading", "stored": size, "peak_megabytes": round(peak / 1e6)}))


def built(home, path, size):
    with Store(Settings(home=home)) as store:
        if not store.rows("SELECT 1 FROM posts LIMIT 1"):
            archive.build(store, archive.real_posts(path), size)
        rollups.refresh(store)
        while store.rows("SELECT 1 FROM system.merges"):
            time.sleep(1)


def served(home, size, arguments):
    with Store(Settings(home=home)) as store:
        if {"routes", "views"} & {*arguments.only}:
            visits.run(store, size, arguments.runs, arguments.only)
        if "batch" in arguments.only:
            batch(store, size, arguments.runs, archive.real_posts(arguments.file))


def apart(work, *arguments):
    """A process has one engine, and one peak of memory."""
    with ProcessPoolExecutor(1) as pool:
        pool.submit(work, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--small", type=int, default=50_000)
    parser.add_argument("--big", type=int, default=5_200_000)
    parser.add_argument("--loaded", type=int, nargs="+", default=[120_000, 1_200_000])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("small", "big") if arguments.only != ["loading"] else ():
            home, size = (
                (arguments.keep or Path(scratch)).resolve() / name,
                getattr(arguments, name),
            )
            apart(built, home, arguments.file, size)
            if "commands" in arguments.only:
                commands(home, size, arguments.runs)
            apart(served, home, size, arguments)
    for size in arguments.loaded if "loading" in arguments.only else ():
        apart(loading, arguments.file, size)


if __name__ == "__main__":
    main()
