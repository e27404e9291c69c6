"""`claimwatch replay`, from start to exit, beside `transformers.pipeline` on the same posts.

python benchmarks/replay.py POSTS_FILE

The pipeline only classifies: MiniLM-L6, batches of 32, on a random sample, with loading left out.
It runs before and after the replay, and its faster run counts. Needs the torch extra.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from claimwatch.ingest.files import read_files
from claimwatch.records import Post

BASELINE = "sentence-transformers/all-MiniLM-L6-v2"


def pipeline_rate(path, size):
    from transformers import logging, pipeline

    logging.set_verbosity_error()
    texts = [record.text for record in read_files([path]) if isinstance(record, Post)]
    sample = random.Random(0).sample(texts, min(size, len(texts)))
    classify = pipeline("text-classification", BASELINE, device="cpu")
    classify(sample[:64], batch_size=32, truncation=True)
    started = time.monotonic()
    classify(sample, batch_size=32, truncation=True)
    return len(sample) / (time.monotonic() - started)


def in_another_process(work, *arguments):
    """A child's peak memory starts from its parent's, so this process never loads torch."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(work, *arguments).result()


def replay(path, home):
    command = [sys.executable, "-m", "claimwatch", "replay", path, "--json"]
    environment = os.environ | {"CLAIMWATCH_HOME": home, "CLAIMWATCH_DEVICE": "cpu"}
    started = time.monotonic()
    child = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE)
    tally = json.loads(child.stdout.read())
    peak = os.wait4(child.pid, 0)[2].ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return tally | {"seconds": time.monotonic() - started, "peak_megabytes": peak / 1e6}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--sample", type=int, default=1600, help="posts for the pipeline")
    parser.add_argument("--home", help="an empty folder in which to keep the store")
    arguments = parser.parse_args()
    rates = [in_another_process(pipeline_rate, arguments.file, arguments.sample)]
    with tempfile.TemporaryDirectory() as scratch:
        result = replay(arguments.file, arguments.home or scratch)
    rates.append(in_another_process(pipeline_rate, arguments.file, arguments.sample))
    rate = result["stored"] / result["seconds"]
    print(json.dumps(result | {"rate": rate, "pipeline_rates": rates, "ratio": rate / max(rates)}))


if __name__ == "__main__":
    main()
