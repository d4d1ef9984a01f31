"""How far the claims in a table's bins are from its outcomes, and how sure that is.

All of it comes from the bins' tallies, over the decisions that have a confidence, and assumes that
outcomes are independent. docs/reference/statistics.md has the reasoning, and the coverage seen in simulation.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from hitrate.domain.intervals import Z
from hitrate.domain.tallies import UNIT, Tally
from hitrate.reports.models.calibration import BrierParts

_MEAN_ABSOLUTE_NORMAL = math.sqrt(2 / math.pi)
# In standard errors: past this, a bin's gap is taken to have the sign that it shows.
_CLEAR_SIGN = 3.5


class Claims(NamedTuple):
    """The decisions of a bin, or of a table, that have both a confidence and an outcome."""

    n: int
    hit_rate: float
    confidence: float
    brier: float

    @classmethod
    def of(cls, tally: Tally) -> "Claims":
        n = tally.claimed
        return cls(
            n, tally.claimed_hits / n, tally.confidence_units / (n * UNIT), tally.squared_error_units / (n * UNIT)
        )

    @property
    def gap(self) -> float:
        return self.confidence - self.hit_rate

    @property
    def gap_variance(self) -> float:
        """Of one decision's confidence minus its result."""
        return max(0.0, self.brier - self.gap**2)

    @property
    def calibrated_variance(self) -> float:
        """Of one result, if the claim were true."""
        return self.confidence * (1 - self.confidence)


def mean_interval(mean: float, variance: float, n: float) -> tuple[float, float]:
    """A 95% interval for a mean in [0, 1] that rests on `n` cases, given the `variance` of that mean.

    It spans the normal interval, mean ± z·√variance, and Wilson's with `variance` in place of
    p(1 − p)/n. The second keeps its width where a small sample happens to show no spread.
    """
    pull = Z**2 / n
    centre = (mean + pull / 2) / (1 + pull)
    wilson = Z * math.sqrt(variance + pull / (4 * n)) / (1 + pull)
    normal = Z * math.sqrt(variance)
    return max(0.0, min(centre - wilson, mean - normal)), min(1.0, max(centre + wilson, mean + normal))


def gap_interval(whole: Claims) -> tuple[float, float]:
    """Return the 95% interval of the mean confidence minus the hit rate."""
    low, high = mean_interval(whole.hit_rate, whole.gap_variance / whole.n, whole.n)
    return whole.confidence - high, whole.confidence - low


def ece_bounds(bins: Sequence[Claims]) -> tuple[float, float]:
    """Bounds on the ECE that endless outcomes would show in these bins, not yet clipped to [0, 1].

    ECE ± z·se, where se is the standard error of the gaps summed with fixed signs. Noise can only
    inflate the ECE, so the lower bound also gives up √(2/π)·se_bin for each bin whose sign is in doubt.
    """
    n = sum(bin.n for bin in bins)
    ece = sum(bin.n * abs(bin.gap) for bin in bins) / n
    variance = inflation = 0.0
    for bin in bins:
        # Two more hits and misses, so that a few equal results don't pass for certainty.
        rate = (bin.hit_rate * bin.n + 2) / (bin.n + 4)
        within = max(bin.gap_variance, rate * (1 - rate))
        if abs(bin.gap) < _CLEAR_SIGN * math.sqrt(within / bin.n):
            within = max(within, bin.calibrated_variance)
            inflation += _MEAN_ABSOLUTE_NORMAL * math.sqrt(within * bin.n) / n
        variance += bin.n * (within + (abs(bin.gap) - ece) ** 2) / n**2
    spread = Z * math.sqrt(variance)
    return ece - inflation - spread, ece + spread


def ece_interval(bins: Sequence[Claims]) -> tuple[float, float]:
    """The ECE's interval, as the report shows it and `check` judges by it."""
    low, high = ece_bounds(bins)
    return max(0.0, low), min(1.0, high)


def corrected_ece(bins: Sequence[Claims]) -> float:
    """Σ n_bin/n · (|gap| − √(10/π)·se·exp(−2·gap²/se²)), and at least 0, where se² = c(1 − c)/n_bin.

    For a calibrated bin with a normal gap, the term taken off averages √(2/π)·se, which is all that
    noise adds to |gap|. It fades to nothing as the gap becomes clear.
    """
    total = 0.0
    for bin in bins:
        total += bin.n * abs(bin.gap)
        if variance := bin.calibrated_variance / bin.n:
            total -= bin.n * math.sqrt(10 / math.pi * variance) * math.exp(-2 * bin.gap**2 / variance)
    return max(0.0, total / sum(bin.n for bin in bins))


def brier_parts(bins: Sequence[Claims], whole: Claims) -> BrierParts:
    """Murphy's decomposition. `within_bins` is what remains because claims differ inside a bin."""
    reliability = sum(bin.n * bin.gap**2 for bin in bins) / whole.n
    resolution = sum(bin.n * (bin.hit_rate - whole.hit_rate) ** 2 for bin in bins) / whole.n
    uncertainty = whole.hit_rate * (1 - whole.hit_rate)
    within = whole.brier - reliability + resolution - uncertainty
    return BrierParts(reliability=reliability, resolution=resolution, uncertainty=uncertainty, within_bins=within)
