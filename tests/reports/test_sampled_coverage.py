"""How often the intervals of a sampled table hold the true figures, in seeded simulations."""

from collections import Counter

import numpy as np
import pytest

from benchmarks.coverage import table_of
from hitrate.releases.check_models import CheckQuery, Pairs
from hitrate.releases.stats.thresholds import check_no_worse
from hitrate.reports.models.actions import ActionCounts, SpotChecks
from hitrate.reports.stats.escape_ratio import escape_of

RUNS = 200
SCORES = np.array([0.55, 0.75, 0.92, 0.98])
DESIGNS = {
    "spot checks": ([0.5, 0.7, 0.93, 0.97], [1, 1, 0.1, 0.1]),
    "two chances in a bin": ([0.5, 0.7, 0.85, 0.97], [1, 1, 0.5, 0.1]),
    # Kish's effective size alone is too large here.
    "the heavy rows err": ([0.99, 0.99, 0.99, 0.6], [1, 1, 1, 0.05]),
}


@pytest.mark.parametrize("design", DESIGNS)
def test_the_intervals_of_a_table_cover(design):
    rates, chances = map(np.array, DESIGNS[design])
    wins = (np.sign(SCORES[:, None] - SCORES) + 1) / 2
    gaps = SCORES - rates
    truth = {
        "": rates.mean(),
        "gap_": gaps.mean(),
        "ece_": (abs(gaps[0]) + abs(gaps[1]) + abs(gaps[2] + gaps[3])) / 4,
        "auroc_": rates @ wins @ (1 - rates) / (rates.sum() * (1 - rates).sum()),
    }
    random, covered = np.random.default_rng(1), Counter()
    for _ in range(RUNS):
        kinds = random.integers(0, 4, 3000)
        weights = (random.random(3000) < chances[kinds]) / chances[kinds]
        table = table_of(SCORES[kinds], random.random(3000) < rates[kinds], weights)
        for name, value in truth.items():
            covered[name] += getattr(table, f"{name}ci_low") <= value <= getattr(table, f"{name}ci_high")
    assert min(covered.values()) >= 0.91 * RUNS, covered


def test_the_estimated_escapes_are_unbiased_and_their_interval_covers():
    random, errors, covered = np.random.default_rng(2), [], 0
    for _ in range(RUNS):
        checks, automated, escaped = [], 0, 0
        for decisions, chance, error in ((5000, 0.1, 0.01), (600, 0.5, 0.2)):
            drawn = random.binomial(decisions, chance)
            checks.append(SpotChecks(chance, drawn, random.binomial(drawn, error)))
            automated, escaped = automated + decisions - drawn, escaped + random.binomial(decisions - drawn, error)
        found = escape_of(ActionCounts(auto=automated, unowed=automated, spot_checks=tuple(checks))).estimated
        errors.append(found.value - escaped)
        covered += found.ci_low <= escaped <= found.ci_high
    assert abs(np.mean(errors)) < 5
    assert covered >= 0.91 * RUNS


def test_the_interval_of_weighted_pairs_covers():
    random, covered = np.random.default_rng(3), 0
    for _ in range(RUNS):
        parts = []
        for chance, win, loss in ((1, 0.02, 0.01), (0.1, 0.05, 0.15)):
            n = random.binomial(1000, chance)
            wins, losses, _ = random.multinomial(n, [win, loss, 1 - win - loss]).tolist()
            parts.append(Pairs(n, wins, losses, weight=1 / chance))
        finding = check_no_worse(parts, None, "new", "old", CheckQuery(judge="new", against="old"))
        covered += finding.ci_low <= (0.01 - 0.1) / 2 <= finding.ci_high
    assert covered >= 0.91 * RUNS
