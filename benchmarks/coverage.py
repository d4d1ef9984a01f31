"""How often the report's 95% intervals hold the truth, in seeded simulations: `python -m benchmarks.coverage`."""

import argparse
from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hitrate.domain.array_tallies import tally_array
from hitrate.domain.bins import BinQuery
from hitrate.domain.rows import Outcome
from hitrate.domain.specs import DECILES
from hitrate.domain.tallies import Cell, Tally
from hitrate.reports.models.calibration import ReportTable
from hitrate.reports.stats.bin_tables import TableKey, build_table, group_tallies
from hitrate.reports.stats.report_table import report_table
from hitrate.reports.stats.verdict import assess

Floats = NDArray[np.float64]
INTERVALS = {"hit_rate": "ci", "gap": "gap_ci", "ece": "ece_ci", "auroc": "auroc_ci"}
_KEY = TableKey(None, None, "confidence", None, ())


class World(NamedTuple):
    """A judge whose every figure is known: its rising scores, the share of each, and how often each is right."""

    scores: Floats
    shares: Floats
    rates: Floats

    def truth(self) -> dict[str, float]:
        hits, misses = self.shares * self.rates, self.shares * (1 - self.rates)
        gaps = self.shares * (self.scores - self.rates)
        return {
            "hit_rate": float(hits.sum()),
            "gap": float(gaps.sum()),
            "ece": float(np.abs(np.bincount(_deciles(self.scores), gaps)).sum()),
            "auroc": float(hits @ (misses.cumsum() - misses / 2) / (hits.sum() * misses.sum())),
        }

    def sample(self, n: int, random: np.random.Generator) -> ReportTable:
        drawn = np.sort(random.choice(len(self.scores), n, p=self.shares))
        return table_of(self.scores[drawn], random.random(n) < self.rates[drawn])


def _worlds() -> dict[str, World]:
    wide, upper = (np.arange(200) + 0.5) / 200, (np.arange(100, 200) + 0.5) / 200
    top = (np.arange(100) + 900.5) / 1000
    stated, shares = np.array([0.7, 0.8, 0.9, 0.95, 1.0]), np.array([0.05, 0.1, 0.25, 0.4, 0.2])

    def even(scores: Floats, rates: Floats) -> World:
        return World(scores, np.full(len(scores), 1 / len(scores)), rates)

    return {
        "calibrated": even(wide, wide),
        "calibrated, above 0.9": even(top, top),
        "0.03 overconfident": even(upper, upper - 0.03),
        "five round values": World(stated, shares, np.array([0.5, 0.55, 0.7, 0.8, 0.85])),
        "uneven": even(wide, 0.25 + wide / 2),
        "no signal": even(upper, np.full(100, 0.6)),
        "underconfident": even(upper, 1 - 0.8 * (2 - 2 * upper) ** 6),
    }


WORLDS = _worlds()


def _deciles(scores: Floats) -> NDArray[np.intp]:
    return np.searchsorted(DECILES.edges[1:-1], scores, "right")


def table_of(scores: Floats, correct: NDArray[np.bool_], weights: Floats | None = None) -> ReportTable:
    """The report of confidences and their results, with no database."""
    weights = np.ones(len(scores)) if weights is None else weights
    hit_scores, miss_scores = (
        {weight: np.sort(scores[wanted & (weights == weight)]) for weight in np.unique(weights).tolist()}
        for wanted in (correct, ~correct)
    )
    results: dict[Outcome, dict[float, Floats]] = {"hit": hit_scores, "miss": miss_scores}
    counts = [
        (_KEY, Cell(0, DECILES.name, index, False, weight), Tally(*sums))
        for outcome, by_weight in results.items()
        for weight, values in by_weight.items()
        for index, sums in enumerate(tally_array(DECILES, outcome, values, values).tolist())
        if any(sums)
    ]
    grouped = group_tallies(counts, DECILES, BinQuery())[_KEY]
    table = assess(build_table(_KEY, grouped, DECILES, BinQuery()), [bin for bin in grouped.bins if bin.decisions])
    return report_table(
        table,
        hits=hit_scores,
        misses=miss_scores,
        others=scores[:0],
        hit_confidences=hit_scores,
        miss_confidences=miss_scores,
        confusion=None,
    )


def simulate(world: World, n: int, runs: int, seed: int = 1) -> dict[str, float]:
    """The coverage of each interval, the bias of both ECEs, and the share of verdicts that are untrue."""
    random, truth = np.random.default_rng(seed), world.truth()
    seen: dict[str, list[float]] = defaultdict(list)
    true_of = {
        "overconfident": truth["gap"] > 1e-9,
        "underconfident": truth["gap"] < -1e-9,
        "uneven": truth["ece"] > 1e-9,
        "calibrated": truth["ece"] <= 0.05,
    }
    for _ in range(runs):
        table = world.sample(n, random)
        for name, prefix in INTERVALS.items():
            if (low := getattr(table, f"{prefix}_low")) is not None:
                seen[name].append(low <= truth[name] <= getattr(table, f"{prefix}_high"))
        seen["ece_bias"].append((table.ece or 0) - truth["ece"])
        seen["corrected_bias"].append((table.ece_corrected or 0) - truth["ece"])
        seen["untrue_verdicts"].append(not true_of.get(table.verdict.kind, True))
    return {name: fmean(values) for name, values in seen.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    runs = parser.parse_args().runs
    columns = [*INTERVALS, "ece_bias", "corrected_bias", "untrue_verdicts"]
    print(f"{'judge':<24}{'n':>6}", *(f"{name:>{max(8, len(name))}}" for name in columns))
    for name, world in WORLDS.items():
        for n in (30, 300, 3000):
            result = simulate(world, n, runs)
            figures = (f"{result[column]:>{max(8, len(column))}.3f}" for column in columns)
            print(f"{name:<24}{n:>6}", *figures, flush=True)


if __name__ == "__main__":
    main()
