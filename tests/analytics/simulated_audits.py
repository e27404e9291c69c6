"""Many audits of one population, whose true share is known."""

import numpy as np

from claimwatch.analytics.prevalence import Stratum, corrected_share, sample_share


def simulate(share, recall, false_alarms, size, posts=100_000, unsure=0.0, runs=2000):
    """The interval's coverage, its width beside the sample's alone, and the estimate's bias."""
    parts = [share * recall, (1 - share) * false_alarms]
    parts += [share - parts[0], 1 - share - parts[1]]
    hits, alarms, misses, rest = cells = [round(posts * part) for part in parts]
    truth = (hits + misses) / sum(cells)
    random = np.random.default_rng(7)
    drawn = random.multivariate_hypergeometric(cells, size, runs)
    skipped = random.binomial(drawn[:, [0, 2]], unsure)  # only contrarian posts are hard to judge
    outcomes, times = np.unique(np.hstack([drawn, skipped]), axis=0, return_counts=True)
    rows = []
    for a, b, c, d, skipped_a, skipped_c in outcomes.tolist():
        strata = (
            Stratum(hits + alarms, a - skipped_a, b, skipped_a),
            Stratum(misses + rest, c - skipped_c, d, skipped_c),
        )
        found = corrected_share(*strata)
        covers = found.low <= truth <= found.high
        rows.append((covers, found.high - found.low, found.share - truth))
    coverage, width, bias = np.average(rows, axis=0, weights=times)
    yeses, times = np.unique(drawn[:, 0] + drawn[:, 2], return_counts=True)
    alone = [sample_share(Stratum(posts, n, size - n), Stratum(0)) for n in yeses.tolist()]
    width_alone = np.average([each.high - each.low for each in alone], weights=times)
    return coverage, width / width_alone, bias
