"""The counts behind a bin.

Sums are kept as integers, in units of 2^-60 split into two halves that each fit a BIGINT for
billions of rows. Floats would drift as corrections add and subtract, and would differ with the
order of addition; integers give one result on every path, and can be compared with a recount.
Rows of different weights are therefore kept in different cells, and weighted only when they are read.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from math import fsum
from operator import sub
from typing import NamedTuple

from hitrate.domain.rows import HISTORICAL_SOURCES, Decision
from hitrate.domain.weights import Rate, weighted_rate

HALF_BITS = 30
UNIT = 1 << (2 * HALF_BITS)
_LOW = (1 << HALF_BITS) - 1


class Tally(NamedTuple):
    n: int = 0
    hits: int = 0
    pending: int = 0
    void: int = 0
    historical: int = 0
    outside_options: int = 0
    claimed: int = 0
    """Of the `n`, those that have a confidence. The fields down to `squared_error_low` are over these."""
    claimed_hits: int = 0
    confidence_high: int = 0
    confidence_low: int = 0
    squared_error_high: int = 0
    squared_error_low: int = 0
    unchecked: int = 0
    """Those that owe no outcome and have none."""
    abstained: int = 0
    """Answers that abstain. They are not among the `decisions`."""

    @property
    def decisions(self) -> int:
        return self.n + self.pending + self.void + self.unchecked

    @property
    def confidence_units(self) -> int:
        return (self.confidence_high << HALF_BITS) + self.confidence_low

    @property
    def squared_error_units(self) -> int:
        return (self.squared_error_high << HALF_BITS) + self.squared_error_low

    def minus(self, other: "Tally") -> "Tally":
        return Tally._make(map(sub, self, other))


class Cell(NamedTuple):
    """Where a decision is counted."""

    series_id: int
    spec: str
    bin: int
    excluded: bool
    weight: float = 1.0
    """The `weight_of` its decisions, which is 0 for those that owe no outcome."""


class WeightedTally(NamedTuple):
    """The tallies of some decisions, by their weight."""

    by_weight: Mapping[float, Tally] = {}

    @classmethod
    def of(cls, parts: Iterable[tuple[float, Tally]]) -> "WeightedTally":
        """Add up pairs of a weight and a tally."""
        found: dict[float, list[Tally]] = defaultdict(list)
        for weight, tally in parts:
            found[weight].append(tally)
        return cls({weight: total(tallies) for weight, tallies in found.items()})

    @property
    def counts(self) -> Tally:
        """The plain counts, whatever the weights."""
        return total(self.by_weight.values())

    @property
    def decisions(self) -> int:
        return sum(tally.decisions for tally in self.by_weight.values())

    @property
    def sampled(self) -> bool:
        """Whether any of the decisions had a chance below 1 of owing an outcome."""
        return any(weight != 1 and tally.decisions for weight, tally in self.by_weight.items())

    def sum(self, value: Callable[[Tally], int]) -> float:
        """Add up a value of each tally, times its weight."""
        return fsum(weight * value(tally) for weight, tally in self.by_weight.items())

    @property
    def hit_rate(self) -> Rate:
        return weighted_rate((weight, tally.n, tally.hits) for weight, tally in self.by_weight.items())


_WITHOUT_RESULT = {
    "pending": Tally(pending=1),
    "void": Tally(void=1),
    "unchecked": Tally(unchecked=1),
    "abstained": Tally(abstained=1),
}


def total(tallies: Iterable[Tally]) -> Tally:
    return Tally(*map(sum, zip(*tallies, strict=True)))


def weighted(tally: Tally | WeightedTally) -> WeightedTally:
    """Take a plain tally as one whose decisions all have weight 1."""
    return WeightedTally({1.0: tally}) if isinstance(tally, Tally) else tally


def weighted_total(tallies: Iterable[Tally | WeightedTally]) -> WeightedTally:
    return WeightedTally.of(part for tally in tallies for part in weighted(tally).by_weight.items())


def by_bin(tallies: Mapping[Cell, Tally]) -> dict[Cell, WeightedTally]:
    """Gather the cells that differ only in weight, under the cell that has the default weight."""
    found: dict[Cell, dict[float, Tally]] = defaultdict(dict)
    for cell, tally in tallies.items():
        found[Cell(cell.series_id, cell.spec, cell.bin, cell.excluded)][cell.weight] = tally
    return {cell: WeightedTally(by_weight) for cell, by_weight in found.items()}


def tally_of(row: Decision) -> Tally:
    """Return what one decision adds to its bin. store/recount.py has the same sums in SQL."""
    if row.outcome in _WITHOUT_RESULT:
        return _WITHOUT_RESULT[row.outcome]
    hit = int(row.outcome == "hit")
    historical = int(row.source in HISTORICAL_SOURCES)
    outside = int(row.outside_options)
    if row.confidence is None:
        return Tally(n=1, hits=hit, historical=historical, outside_options=outside)
    error = row.confidence - hit
    confidence, squared = int(row.confidence * UNIT), int(error * error * UNIT)
    high, low = confidence >> HALF_BITS, confidence & _LOW
    # By position, which takes half the time.
    return Tally(1, hit, 0, 0, historical, outside, 1, hit, high, low, squared >> HALF_BITS, squared & _LOW)
