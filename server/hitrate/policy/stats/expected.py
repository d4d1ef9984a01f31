"""The hit rate that calibrators expect of decisions whose outcomes have not come."""

from collections.abc import Iterable, Sequence
from math import fsum
from typing import NamedTuple

from hitrate.policy.calibrator import Fit


class Waiting(NamedTuple):
    """Some decisions of one series that have no outcome, and whose scores are close together."""

    fit: Fit | None
    score: float
    decisions: int


class Expected(NamedTuple):
    hit_rate: float | None
    n: int
    """How many decisions it covers, which are those of the series that have scores and a calibrator."""


def expected_of(groups: Iterable[Waiting]) -> Expected:
    """Returns the mean of the calibrated chances. Every decision is known here, so none needs a weight."""
    return mean_chance(chances_of(groups))


def chances_of(groups: Iterable[Waiting]) -> list[tuple[float, int]]:
    """Returns the calibrated chance and the size of each group that has a score and a calibrator."""
    return [(fit.curve.at(score), count) for fit, score, count in groups if fit and fit.curve.scale != "none"]


def mean_chance(chances: Sequence[tuple[float, int]]) -> Expected:
    n = sum(count for _, count in chances)
    return Expected(fsum(chance * count for chance, count in chances) / n if n else None, n)
