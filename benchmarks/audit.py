"""How often the audit's interval covers the truth, by simulation. Seeded."""

import argparse
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.analytics.simulated_audits import simulate

CASES = [  # the true share, the model's recall, its rate of false alarms, and the sample's size
    (0.15, 0.80, 0.04, 200),
    (0.12, 0.90, 0.20, 200),
    (0.30, 0.45, 0.01, 200),
    (0.20, 0.30, 0.30, 200),
    (0.02, 0.70, 0.03, 400),
    (0.30, 0.75, 0.15, 50),
    (0.10, 0.95, 0.003, 100),
    (0.01, 0.70, 0.03, 100),
]
ENOUGH = 5  # contrarian posts, and errors of the model, expected in a sample


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=4000, help="audits of each population")
    parser.add_argument("--populations", type=int, default=150, help="drawn at random")
    arguments = parser.parse_args()
    print("| true share | model's share | sample | coverage | width against the sample alone |")
    for share, recall, alarms, size in CASES:
        coverage, width, _ = simulate(share, recall, alarms, size, runs=arguments.runs)
        flagged = share * recall + (1 - share) * alarms
        print(f"| {share:.0%} | {flagged:.0%} | {size} | {coverage:.1%} | {width:.2f} |")

    random = np.random.default_rng(1)
    found: dict[bool, list[float]] = {True: [], False: []}
    for _ in range(arguments.populations):
        share, alarms = np.exp(random.uniform(np.log([0.005, 0.002]), np.log([0.5, 0.3])))
        recall, size = random.uniform(0.3, 0.99), int(random.choice([30, 50, 100, 200, 400]))
        posts = int(random.choice([1000, 10_000, 100_000]))
        errors = share * (1 - recall) + (1 - share) * alarms
        coverage, _, _ = simulate(share, recall, alarms, size, posts, runs=arguments.runs)
        found[bool(size * min(share, errors) >= ENOUGH)].append(coverage)
    for enough, coverages in found.items():
        low, median, high = np.percentile(coverages, [0, 50, 100])
        print(
            f"{len(coverages)} populations {'with' if enough else 'without'} {ENOUGH} of each: "
            f"coverage {low:.1%} to {high:.1%}, median {median:.1%}"
        )


if __name__ == "__main__":
    main()
