"""Estimates from the decisions that owe an outcome, each weighted by one over its chance of owing one."""

from collections.abc import Iterable
from math import fsum
from typing import NamedTuple

from hitrate.domain.intervals import wilson_interval
from hitrate.domain.rows import Decision


class Sums(NamedTuple):
    """The values of some decisions that have one weight."""

    weight: float
    n: int
    total: float
    squares: float


class Mean(NamedTuple):
    value: float
    effective_n: float
    """How many unweighted outcomes would give a mean as sure as this one."""


class Rate(NamedTuple):
    """A rate with its 95% interval. All three are `None` if no decision of any weight has an outcome."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    effective_n: float = 0


def weight_of(row: Decision) -> float:
    """Return how many decisions a row stands for. store/selection.py has the same rule in SQL."""
    return 1 / row.chance if row.owed else 0.0


def weighted_mean(groups: Iterable[Sums]) -> Mean | None:
    """Return the weighted mean and its effective sample size, or `None` if nothing has any weight.

    The size is Kish's, (Σw)²/Σw², or less where the values' own spread says so: their variance over that
    of the mean, Σw²(x − mean)²/(Σw)². Kish's alone is too large where the heavy rows vary the most.
    """
    kept = [group for group in groups if group.weight and group.n]
    if not kept:
        return None
    if len({group.weight for group in kept}) == 1:
        count = sum(group.n for group in kept)
        return Mean(fsum(group.total for group in kept) / count, count)
    whole = fsum(group.weight * group.n for group in kept)
    mean = fsum(group.weight * group.total for group in kept) / whole
    spreads = [(weight, max(0.0, squares - 2 * mean * total + n * mean**2)) for weight, n, total, squares in kept]
    size = whole**2 / fsum(group.weight**2 * group.n for group in kept)
    if heavy_spread := fsum(weight**2 * spread for weight, spread in spreads):
        size = min(size, whole * fsum(weight * spread for weight, spread in spreads) / heavy_spread)
    return Mean(mean, size)


def weighted_rate(groups: Iterable[tuple[float, int, int]]) -> Rate:
    """Return the rate of groups of (weight, cases, those that count), with Wilson's interval on its effective size."""
    mean = weighted_mean(Sums(weight, n, part, part) for weight, n, part in groups)
    if mean is None:
        return Rate()
    low, high = wilson_interval(mean.value * mean.effective_n, mean.effective_n)
    return Rate(mean.value, low, high, mean.effective_n)
