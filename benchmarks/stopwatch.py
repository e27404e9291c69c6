"""One measurement of benchmarks/store.py, as a JSON line."""

import json
import os
import statistics
import time


def cpu_seconds():
    return sum(os.times()[:4])


def measure(what, size, work, runs, before=lambda: None):
    walls, cpus = [], []
    for _ in range(runs):
        before()
        wall, cpu = time.monotonic(), cpu_seconds()
        work()
        walls.append(time.monotonic() - wall)
        cpus.append(cpu_seconds() - cpu)
    seconds, cpu = (round(statistics.median(each), 3) for each in (walls, cpus))
    print(json.dumps({"what": what, "stored": size, "seconds": seconds, "cpu": cpu}), flush=True)
