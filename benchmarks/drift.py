"""How often drift alarms on steady traffic, and how soon after a shift: `python -m benchmarks.drift`."""

import argparse
import csv
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from hitrate.watchers.stats.drift import SCORE_CELLS, Stream, find_gap

Floats = NDArray[np.float64]
STEP, STEPS_A_DAY = 50, 4
BEFORE, AFTER = 2_000, 10_000


class Traffic(NamedTuple):
    shares: Floats
    """Of each cell."""
    ordered: bool = False


def score_histogram(scores: Floats) -> Counter[str]:
    return Counter(str(SCORE_CELLS.bin_of(score)) for score in scores.tolist())


def _scores(values: Floats) -> Traffic:
    counts = score_histogram(values)
    return Traffic(np.array([counts[str(cell)] for cell in range(len(SCORE_CELLS.bins))]) / len(values), ordered=True)


def _beta(a: float, b: float) -> Traffic:
    return _scores(np.random.default_rng(0).beta(a, b, 20_000))


def _mix(*weights: float) -> Traffic:
    return Traffic(np.array(weights) / sum(weights))


STEADY = {
    "scores around 0.80": _beta(8, 2),
    "scores crowded near 1": _beta(5, 0.3),
    "3 categories": _mix(5, 3, 2),
    "100 categories, most rare": _mix(*(1 / rank for rank in range(1, 101))),
}
SHIFTS = {
    "mean score 0.80 to 0.70": (_beta(8, 2), _beta(7, 3)),
    "mean score 0.80 to 0.75": (_beta(8, 2), _beta(7.5, 2.5)),
    "same mean, twice the spread": (_beta(8, 2), _beta(1.4, 0.35)),
    "a category from 50% to 70%": (_mix(5, 3, 2), _mix(7, 1.8, 1.2)),
    "a new number of options in 10%": (_mix(1, 0), _mix(9, 1)),
}


def decisions_to_alarm(before: Traffic, after: Traffic, random: Generator) -> int | None:
    """200 decisions a day, and the change falls anywhere in a block. An alarm before it gives a negative number."""
    stream, change = Stream(), BEFORE // STEP + int(random.integers(STEPS_A_DAY))
    steps = np.vstack(
        [random.multinomial(STEP, before.shares, change), random.multinomial(STEP, after.shares, AFTER // STEP)]
    )
    for step, row in enumerate(steps.tolist(), 1):
        counts = {str(cell): count for cell, count in enumerate(row) if count}
        look = stream.feed(counts, step * 86_400 / STEPS_A_DAY, ordered=before.ordered)
        if look and look.shifted:
            return (step - change) * STEP
    return None


def _real(path: Path, random: Generator) -> None:
    tables: dict[tuple[str, str], list[float]] = defaultdict(list)
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            tables[row["category"], row["judge"]].append(float(row["confidence"]))
    traffic = {key: _scores(np.array(scores)) for key, scores in tables.items()}
    steady = sum(decisions_to_alarm(one, one, random) is not None for one in traffic.values())
    print(f"{path.name}: {steady} of {len(traffic)} tables alarm when their own scores are drawn at random")
    swaps = [(old, new) for old in traffic for new in traffic if old[1] == new[1] and old != new]
    delays = [delay for old, new in swaps if (delay := decisions_to_alarm(traffic[old], traffic[new], random))]
    print(f"  with another category's scores: caught in {len(delays)} of {len(swaps)}, median {median(delays)}")
    humps = Counter(key[0] for key, scores in tables.items() if find_gap(score_histogram(np.array(scores))) is not None)
    print(f"  tables that look like two, by category: {dict(humps)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--streams", type=int, default=500)
    parser.add_argument("--real", type=Path, help="a CSV file with the columns category, judge and confidence")
    arguments = parser.parse_args()
    random = np.random.default_rng(0)
    cases = {name: (traffic, traffic) for name, traffic in STEADY.items()} | SHIFTS
    for name, (before, after) in cases.items():
        delays = [decisions_to_alarm(before, after, random) for _ in range(arguments.streams)]
        alarms = [delay for delay in delays if delay is not None and (before is after or delay > 0)]
        soon = f", a median of {median(alarms):.0f} decisions after it" if alarms and before is not after else ""
        print(f"{'steady' if before is after else 'shift'}, {name}: {len(alarms)} of {len(delays)} streams alarm{soon}")
    if arguments.real:
        _real(arguments.real, random)


if __name__ == "__main__":
    main()
