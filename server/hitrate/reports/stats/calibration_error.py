"""How far the claims in a table's bins are from its outcomes, and how sure that is.

All of it comes from the bins' tallies, over the decisions that have a confidence, and assumes that
outcomes are independent. docs/reference/statistics.md has the reasoning, and the coverage seen in simulation.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hitrate.domain.intervals import Z
from hitrate.domain.tallies import UNIT, Tally, WeightedTally, weighted
from hitrate.domain.weights import Rate, Sums, weighted_mean, weighted_rate
from hitrate.reports.models.calibration import BrierParts

_MEAN_ABSOLUTE_NORMAL = math.sqrt(2 / math.pi)
# In standard errors: past this, a bin's gap is taken to have the sign that it shows.
_CLEAR_SIGN = 3.5


class Claims(NamedTuple):
    """The decisions of a bin, or of a table, that have both a confidence and an outcome."""

    n: float
    """The effective sample size of the gap, which is the count unless weights differ."""
    hit_rate: float
    confidence: float
    brier: float
    weight: float
    """How many decisions they stand for."""
    rate: Rate
    """The hit rate with its interval."""

    @classmethod
    def of(cls, tally: Tally | WeightedTally) -> "Claims | None":
        """Return the claims of a tally, or `None` if it has none of any weight."""
        tally = weighted(tally)
        parts = tally.by_weight.items()
        rate = weighted_rate((weight, part.claimed, part.claimed_hits) for weight, part in parts)
        gap = weighted_mean(
            Sums(
                weight, part.claimed, part.confidence_units / UNIT - part.claimed_hits, part.squared_error_units / UNIT
            )
            for weight, part in parts
        )
        if gap is None or rate.value is None:
            return None
        weight = tally.sum(lambda part: part.claimed)
        confidence = tally.sum(lambda part: part.confidence_units) / (weight * UNIT)
        brier = tally.sum(lambda part: part.squared_error_units) / (weight * UNIT)
        return cls(gap.effective_n, rate.value, min(1.0, confidence), brier, weight, rate)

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


def claims_of(tallies: Iterable[Tally | WeightedTally]) -> list[Claims]:
    """Return the claims of each bin that has any."""
    return [claims for claims in map(Claims.of, tallies) if claims is not None]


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
    weight = sum(bin.weight for bin in bins)
    ece = sum(bin.weight * abs(bin.gap) for bin in bins) / weight
    variance = inflation = 0.0
    for bin in bins:
        share = bin.weight / weight
        # Two more hits and misses, so that a few equal results don't pass for certainty.
        rate = (bin.hit_rate * bin.n + 2) / (bin.n + 4)
        within = max(bin.gap_variance, rate * (1 - rate))
        if abs(bin.gap) < _CLEAR_SIGN * math.sqrt(within / bin.n):
            within = max(within, bin.calibrated_variance)
            inflation += _MEAN_ABSOLUTE_NORMAL * share * math.sqrt(within / bin.n)
        variance += share**2 * (within + (abs(bin.gap) - ece) ** 2) / bin.n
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
        total += bin.weight * abs(bin.gap)
        if variance := bin.calibrated_variance / bin.n:
            total -= bin.weight * math.sqrt(10 / math.pi * variance) * math.exp(-2 * bin.gap**2 / variance)
    return max(0.0, total / sum(bin.weight for bin in bins))


def brier_parts(bins: Sequence[Claims], whole: Claims) -> BrierParts:
    """Murphy's decomposition. `within_bins` is what remains because claims differ inside a bin."""
    reliability = sum(bin.weight * bin.gap**2 for bin in bins) / whole.weight
    resolution = sum(bin.weight * (bin.hit_rate - whole.hit_rate) ** 2 for bin in bins) / whole.weight
    uncertainty = whole.hit_rate * (1 - whole.hit_rate)
    within = whole.brier - reliability + resolution - uncertainty
    return BrierParts(reliability=reliability, resolution=resolution, uncertainty=uncertainty, within_bins=within)
