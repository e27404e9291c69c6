"""Detection rate, delay and false alerts in a simulation, beside two simple rules.

python -m benchmarks.alerts
"""

import argparse
import itertools
from datetime import timedelta

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from claimwatch.analytics.alerts.counts import DAY, HOUR
from claimwatch.analytics.alerts.detector import MONTH, detect
from claimwatch.analytics.alerts.episodes import Alert, episodes
from tests.analytics.alerts.simulated import simulate, times

WINDOW_DAYS = 28  # of the simple rules; nothing before it is scored for any method
# The step, rows in a spike, posts a day, days in a series, how many series, and unusual noise.
CASES = [
    *((DAY, 1, posts, 365, 30, {}) for posts in (400, 3000, 30_000)),
    (DAY, 1, 400, 365, 16, {"noise": 0.2}),
    (DAY, 1, 3000, 365, 16, {"persistence": 0.6}),
    (DAY, 1, 3000, 365, 16, {"tails": 5}),
    *((HOUR, hours, posts, 180, 10, {}) for hours in (24, 6) for posts in (400, 3000, 30_000)),
]


def claimwatch(counts):
    return detect(counts).alerts


def binomial(counts):
    posts, hits = counts.columns["posts"], counts.columns["contrarian"]
    usual = trailing(counts, hits).sum(axis=1) / trailing(counts, posts).sum(axis=1)
    return three_sigma(counts, hits - posts * usual, np.sqrt(posts * usual * (1 - usual)))


def rolling_z(counts):
    share = counts.columns["contrarian"] / np.maximum(counts.columns["posts"], 1)
    before = trailing(counts, share)
    return three_sigma(counts, share - before.mean(axis=1), before.std(axis=1, ddof=1))


def trailing(counts, values):
    rows = WINDOW_DAYS * counts.slots
    return sliding_window_view(np.append(np.full(rows, np.nan), values[:-1]), rows)


def three_sigma(counts, excess, sigma):
    return [
        Alert("contrarian_share", "posts", counts.time(index), counts.step, 1, 0, 0, 1)
        for index in np.flatnonzero(excess > 3 * sigma)
    ]


def score(method, counts, spikes):
    """The delay of each spike that is found, the false episodes, and the time open to them."""
    alerts = method(counts)
    shares = [alert for alert in alerts if alert.signal == "contrarian_share"]
    delays = []
    for start, end in spikes:
        if raised := [a.end for a in shares if a.start < end and start < a.end]:
            delays.append((min(raised) - start) / HOUR)
    # A false alert within two days of a spike could join its episode, so that time is left out.
    margin, scored_from = 2 * DAY, counts.start + WINDOW_DAYS * DAY
    near = [
        (start.replace(hour=0) - margin, start.replace(hour=0) + DAY + margin)
        for start, _ in spikes
    ]
    false = sum(
        episode.start >= scored_from and not any(a <= episode.start < b for a, b in near)
        for episode in episodes(alerts, counts.end)
    )
    quiet = counts.end - scored_from - sum((b - a for a, b in near), timedelta())
    return delays, false, quiet / (3 * MONTH)


def run(seeds, step, length, posts, days, series, departures):
    results = {method: [] for method in (claimwatch, binomial, rolling_z)}
    slots, planted = DAY // step, 0
    for seed in itertools.islice(seeds, series):
        random = np.random.default_rng([seed, 1])
        spike_days = np.arange(WINDOW_DAYS + 2 + random.integers(20), days - 3, 30)
        firsts = spike_days * slots + random.integers(slots - length + 1, size=len(spike_days))
        share = times(2, days * slots, (firsts[:, None] + np.arange(length)).ravel())
        counts = simulate(
            seed, days, posts, step=step, share=share, every_signal=True, **departures
        )
        spikes = [(counts.time(first), counts.time(first + length)) for first in firsts]
        planted += len(spikes)
        for method, found in results.items():
            found.append(score(method, counts, spikes))
    cells = []
    for found in results.values():
        delays, false, quarters = zip(*found, strict=True)
        delays = list(itertools.chain(*delays))
        delay = f"{np.median(delays):.0f} h" if delays else "-"
        cells.append(f"{len(delays) / planted:.0%}, {delay}, {sum(false) / sum(quarters):.2f}")
    unusual = "".join(f", {name} {value}" for name, value in departures.items())
    name = f"{'daily' if step == DAY else f'hourly ({length} h spikes)'}, {posts:,}{unusual}"
    print(f"| {name} | {planted} | {sum(quarters):.0f} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=50_000, help="the first series' seed")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of series")
    arguments = parser.parse_args()
    print("Each method: spikes found, median delay, false episodes a quarter.\n")
    print("| series, posts a day | spikes | quiet quarters | claimwatch | binomial | rolling z |")
    print("|---" * 6 + "|")
    seeds = itertools.count(arguments.seed)
    for step, length, posts, days, series, departures in CASES:
        run(seeds, step, length, posts, days, max(round(series * arguments.scale), 1), departures)
