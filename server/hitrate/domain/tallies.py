"""The counts behind a bin.

Sums are kept as integers, in units of 2^-60 split into two halves that each fit a BIGINT for
billions of rows. Floats would drift as corrections add and subtract, and would differ with the
order of addition; integers give one result on every path, and can be compared with a recount.
"""

from collections.abc import Iterable
from operator import sub
from typing import NamedTuple

from hitrate.domain.rows import HISTORICAL_SOURCES, Decision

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
    """Of the `n`, those that have a confidence. The rest of the fields are over these."""
    claimed_hits: int = 0
    confidence_high: int = 0
    confidence_low: int = 0
    squared_error_high: int = 0
    squared_error_low: int = 0

    @property
    def decisions(self) -> int:
        return self.n + self.pending + self.void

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


_PENDING = Tally(pending=1)
_VOID = Tally(void=1)


def total(tallies: Iterable[Tally]) -> Tally:
    return Tally(*map(sum, zip(*tallies, strict=True)))


def tally_of(row: Decision) -> Tally:
    """Return what one decision adds to its bin. store/recount.py has the same sums in SQL."""
    if row.outcome == "pending":
        return _PENDING
    if row.outcome == "void":
        return _VOID
    hit = int(row.outcome == "hit")
    historical = int(row.source in HISTORICAL_SOURCES)
    if row.confidence is None:
        return Tally(n=1, hits=hit, historical=historical, outside_options=int(row.outside_options))
    error = row.confidence - hit
    confidence, squared = int(row.confidence * UNIT), int(error * error * UNIT)
    return Tally(
        n=1,
        hits=hit,
        historical=historical,
        outside_options=int(row.outside_options),
        claimed=1,
        claimed_hits=hit,
        confidence_high=confidence >> HALF_BITS,
        confidence_low=confidence & _LOW,
        squared_error_high=squared >> HALF_BITS,
        squared_error_low=squared & _LOW,
    )
