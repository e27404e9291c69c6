"""claimwatch beside its peers on a CPU: in one run, on the same cores and distinct real posts.

python -m benchmarks.speed POSTS.csv [--posts N]

The file needs `text` and time columns, and the peers need the torch extra. Loading a model is left
out of every rate but `replay`'s, which runs from start to exit. Each peer is timed on a sample,
before and after `replay`, and its faster run counts.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks import peers

COMMAND = [sys.executable, "-m", "claimwatch"]
SAMPLES = {"papers_recipe": 6, "pipeline": 800, "onnx_loop": 3000, "classifier": 6000}


def alone(work, *arguments):
    """A child's peak memory starts from its parent's, so this process loads nothing large."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def write_posts(source, target, most):
    import pyarrow.csv

    table = peers.distinct_rows(source)
    pyarrow.csv.write_csv(table.slice(0, most), target)
    return peers.distinct_posts(target)[: max(SAMPLES.values())]


def replay(path):
    """Run the command, counting the CPU time of the model's graph, shared out over the cores."""
    import resource

    from onnxruntime import InferenceSession

    from claimwatch.classifiers.hardware import Hardware
    from claimwatch.cli.main import main

    run, cores, inside = InferenceSession.run, Hardware().threads, []

    def timed(*arguments):
        started = time.thread_time()
        result = run(*arguments)
        inside.append((time.thread_time() - started) / cores)
        return result

    InferenceSession.run = timed
    sys.argv = ["claimwatch", "replay", str(path), "--json"]
    try:
        main()
    finally:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        megabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e6
        print(json.dumps({"seconds_in_model": sum(inside), "peak_megabytes": megabytes}))


def seconds(command, **options):
    started = time.perf_counter()
    done = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options)
    return time.perf_counter() - started, done.stdout


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--posts", type=int, help="replay only the first N distinct posts")
    parser.add_argument("--home", help="an empty folder in which to keep the store")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(CLAIMWATCH_HOME=arguments.home or scratch, CLAIMWATCH_DEVICE="cpu")
        posts = Path(scratch) / "posts.csv"
        texts = alone(write_posts, arguments.file, posts, arguments.posts)

        def sampled():
            return {name: alone(getattr(peers, name), texts[:n]) for name, n in SAMPLES.items()}

        before = sampled()
        script = f"from benchmarks.speed import replay; replay({str(posts)!r})"
        wall, lines = seconds([sys.executable, "-c", script])
        rates = {name: max(rate, before[name]) for name, rate in sampled().items()}
    tally, inside = map(json.loads, lines.splitlines())
    rates["replay"] = tally["stored"] / wall
    cold = {"help": ["--help"], "classify": ["classify", "-"]}
    result = {
        "posts": tally["stored"],
        "posts_a_second": rates,
        "replay_to_papers_recipe": rates["replay"] / rates["papers_recipe"],
        "replay_to_pipeline": rates["replay"] / rates["pipeline"],
        "classifier_to_onnx_loop": rates["classifier"] / rates["onnx_loop"],
        "share_outside_model": 1 - inside["seconds_in_model"] / wall,
        "peak_megabytes": inside["peak_megabytes"],
        "cold_start_seconds": {
            name: statistics.median(
                seconds(COMMAND + words, input="It is cold, so much for global warming\n")[0]
                for _ in range(7)
            )
            for name, words in cold.items()
        },
    }
    print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
