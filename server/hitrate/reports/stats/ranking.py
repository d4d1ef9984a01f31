"""Whether higher scores are right more often.

Everything here comes from the scores sorted once. scikit-learn and SciPy would sort and copy them
again for each figure, and give no interval; the tests check these figures against theirs.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hitrate.domain.weights import weighted_rate
from hitrate.reports.models.calibration import CoveragePoint
from hitrate.reports.stats.calibration_error import mean_interval

Scores = NDArray[np.float64]
WeightedScores = Scores | Mapping[float, Scores]
"""Sorted scores for each weight, or one sorted array whose scores all have weight 1."""
CURVE_POINTS = 100
BLOCK = 1 << 18
"""Scores are worked through this many at a time, so that temporary arrays stay small."""


class Ranking(NamedTuple):
    auroc: float
    auroc_ci_low: float
    auroc_ci_high: float
    spearman: float | None


def by_weight(scores: WeightedScores) -> Mapping[float, Scores]:
    return {1.0: scores} if isinstance(scores, np.ndarray) else scores


def owed(scores: WeightedScores) -> dict[float, Scores]:
    """Return the arrays that have both a weight and a score, lightest first."""
    arrays = by_weight(scores)
    return {weight: arrays[weight] for weight in sorted(arrays) if weight and len(arrays[weight])}


def total_weight(scores: Mapping[float, Scores], power: int = 1) -> float:
    return sum(weight**power * len(values) for weight, values in scores.items())


def rank_scores(hits: WeightedScores, misses: WeightedScores) -> Ranking | None:
    """AUROC and Spearman's rho from the sorted scores of hits and of misses; `None` without one of each.

    A hit's placement is the share of misses below it, ties counting half. AUROC is their mean, and
    its variance is DeLong's: var(hits' placements)/hits + var(misses' placements)/misses. With a
    result of 0 or 1, rho = (AUROC − ½)·√(hits·misses) / sd(ranks), and is `None` if all scores tie.
    Each count, share and rank is weighted.
    """
    hits, misses = owed(hits), owed(misses)
    if not hits or not misses:
        return None
    auroc, hit_variance, hit_ranks, hit_size = _placements(hits, misses)
    _, miss_variance, miss_ranks, miss_size = _placements(misses, hits)
    low, high = mean_interval(auroc, hit_variance + miss_variance, hit_size * miss_size / (hit_size + miss_size))
    right, wrong = total_weight(hits), total_weight(misses)
    ties = len({float(values[end]) for values in (*hits.values(), *misses.values()) for end in (0, -1)}) == 1
    rank_variance = (hit_ranks + miss_ranks) / (right + wrong)
    spearman = None if ties else max(-1.0, min(1.0, (auroc - 0.5) * math.sqrt(right * wrong / rank_variance)))
    return Ranking(auroc, low, high, spearman)


def _placements(scores: Mapping[float, Scores], others: Mapping[float, Scores]) -> tuple[float, float, float, float]:
    """Return the mean placement of `scores`, its variance, their sum of squared centred ranks, and Kish's size."""
    own, other, own_squared = total_weight(scores), total_weight(others), total_weight(scores, 2)
    total = heavy_total = heavy_squares = rank_squares = 0.0
    for weight, values in scores.items():
        for start in range(0, len(values), BLOCK):
            block = values[start : start + BLOCK]
            below = _weight_below(others, block)
            ranks = below + _weight_below(scores, block, (weight, start)) - (own + other) / 2
            summed = weight * float(below.sum())
            total, heavy_total = total + summed, heavy_total + weight * summed
            heavy_squares += weight**2 * float(np.square(below).sum())
            rank_squares += weight * float(np.square(ranks).sum())
    mean, size = total / own, own**2 / own_squared
    spread = max(0.0, heavy_squares - 2 * mean * heavy_total + mean**2 * own_squared)
    return min(1.0, mean / other), spread / (own * other) ** 2 * size / max(1, size - 1), rank_squares, size


def _weight_below(scores: Mapping[float, Scores], values: Scores, source: tuple[float, int] | None = None) -> Scores:
    """Add up the weights of the scores below each of the sorted values, with a tie as one half.

    `source` has the weight and the place at which the values lie among `scores`, if they do.
    """
    starts = np.flatnonzero(np.append(True, values[1:] != values[:-1]))
    distinct, ends = values[starts], np.append(starts[1:], len(values))
    below = np.zeros(len(distinct))
    # Searching is most of a report's arithmetic, so it is done only where the place is not known.
    for weight, array in scores.items():
        if source and source[0] == weight:
            left, right = starts + source[1], ends + source[1]
            left[0], right[-1] = array.searchsorted(distinct[0], "left"), array.searchsorted(distinct[-1], "right")
        else:
            left = array.searchsorted(distinct, "left")
            right, tied = left.copy(), array.take(left, mode="clip") == distinct
            right[tied] = array.searchsorted(distinct[tied], "right")
        below += (left + right) * (weight / 2)
    return below if len(distinct) == len(values) else below.repeat(ends - starts)


def risk_coverage(hits: WeightedScores, misses: WeightedScores) -> list[CoveragePoint]:
    """For each distinct score, highest first: the share at or above it, and their error with its Wilson interval.

    Past `CURVE_POINTS` distinct scores, only the first to reach each equal step of coverage is listed.
    Empty if no score has a weight.
    """
    runs = [*owed(hits).items(), *owed(misses).items()]
    if not runs:
        return []
    scores = merged(*(values for _, values in runs))
    rises = scores[1:] != scores[:-1]
    if np.count_nonzero(rises) < CURVE_POINTS:
        thresholds = np.append(scores[0], scores[1:][rises])
    else:
        thresholds = np.unique(scores[_equal_steps(runs)])
    return _points(hits, misses, thresholds[::-1])


def _equal_steps(runs: list[tuple[float, Scores]]) -> NDArray[np.integer]:
    """Return the places, among the merged runs, at which each equal share of their weight begins."""
    steps = np.arange(CURVE_POINTS)
    if len({weight for weight, _ in runs}) == 1:
        return steps * sum(len(values) for _, values in runs) // CURVE_POINTS
    weights = np.concatenate([np.full(len(values), weight) for weight, values in runs])
    reached = weights[np.concatenate([values for _, values in runs]).argsort(kind="stable")].cumsum()
    return np.searchsorted(reached, steps * float(reached[-1]) / CURVE_POINTS, "right")


def coverage_at(hits: WeightedScores, misses: WeightedScores, threshold: float) -> CoveragePoint | None:
    """The point of the risk-coverage curve at any threshold; `None` if no score of any weight reaches it."""
    return next(iter(_points(hits, misses, np.array([threshold]))), None)


def _points(hits: WeightedScores, misses: WeightedScores, thresholds: Scores) -> list[CoveragePoint]:
    runs = [
        (weight, wrong, len(values), (len(values) - values.searchsorted(thresholds)).tolist())
        for wrong, scores in enumerate((hits, misses))
        for weight, values in by_weight(scores).items()
    ]
    whole = math.fsum(weight * size for weight, _, size, _ in runs)
    points = []
    for place, threshold in enumerate(thresholds.tolist()):
        groups = [(weight, taken[place], taken[place] * wrong) for weight, wrong, _, taken in runs]
        error, low, high, _ = weighted_rate(groups)
        if error is not None and low is not None and high is not None:
            covered = math.fsum(weight * n for weight, n, _ in groups)
            point = CoveragePoint(
                threshold=threshold,
                n=sum(n for _, n, _ in groups),
                coverage=covered / whole,
                hit_rate=math.fsum(weight * (n - wrong) for weight, n, wrong in groups) / covered,
                error=error,
                error_ci_low=low,
                error_ci_high=high,
            )
            points.append(point)
    return points


def merged(*runs: Scores) -> Scores:
    """Merge sorted arrays into one that is sorted."""
    scores = np.concatenate(runs)
    # A stable sort finds the sorted runs, and only merges them.
    scores.sort(kind="stable")
    return scores
