"""Whether higher scores are right more often.

Everything here comes from the scores sorted once. scikit-learn and SciPy would sort and copy them
again for each figure, and give no interval; the tests check these figures against theirs.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hitrate.domain.intervals import wilson_interval
from hitrate.reports.models.calibration import CoveragePoint
from hitrate.reports.stats.calibration_error import mean_interval

Scores = NDArray[np.float64]
CURVE_POINTS = 100
BLOCK = 1 << 18
"""Scores are worked through this many at a time, so that temporary arrays stay small."""


class Ranking(NamedTuple):
    auroc: float
    auroc_ci_low: float
    auroc_ci_high: float
    spearman: float | None


def rank_scores(hits: Scores, misses: Scores) -> Ranking | None:
    """AUROC and Spearman's rho from the sorted scores of hits and of misses; `None` without one of each.

    A hit's placement is the share of misses below it, ties counting half. AUROC is their mean, and
    its variance is DeLong's: var(hits' placements)/hits + var(misses' placements)/misses. With a
    result of 0 or 1, rho = (AUROC − ½)·√(hits·misses) / sd(ranks), and is `None` if all scores tie.
    """
    if not len(hits) or not len(misses):
        return None
    auroc, hit_variance, hit_ranks = _placements(hits, misses)
    _, miss_variance, miss_ranks = _placements(misses, hits)
    n, pairs = len(hits) + len(misses), len(hits) * len(misses)
    low, high = mean_interval(auroc, hit_variance / len(hits) + miss_variance / len(misses), pairs / n)
    rank_variance = (hit_ranks + miss_ranks) / n
    spearman = max(-1.0, min(1.0, (auroc - 0.5) * math.sqrt(pairs / rank_variance))) if rank_variance else None
    return Ranking(auroc, low, high, spearman)


def _placements(scores: Scores, others: Scores) -> tuple[float, float, float]:
    """Return the mean and variance of the placements of `scores`, and the sum of their squared centred ranks."""
    total = squares = rank_squares = 0.0
    for start in range(0, len(scores), BLOCK):
        block = scores[start : start + BLOCK]
        below = _count_below(others, block)
        ranks = below + _count_below(scores, block) - (len(scores) + len(others)) / 2
        total += float(below.sum())
        squares += float(np.square(below).sum())
        rank_squares += float(np.square(ranks).sum())
    variance = max(0.0, squares - total**2 / len(scores)) / max(1, len(scores) - 1)
    return total / (len(scores) * len(others)), variance / len(others) ** 2, rank_squares


def _count_below(scores: Scores, values: Scores) -> Scores:
    """Count the scores below each value, with a tie as one half."""
    return (scores.searchsorted(values, "left") + scores.searchsorted(values, "right")) / 2


def risk_coverage(hits: Scores, misses: Scores) -> list[CoveragePoint]:
    """For each distinct score, highest first: the share at or above it, and their error with its Wilson interval.

    Past `CURVE_POINTS` distinct scores, only the first to reach each equal step of coverage is listed.
    Both arrays are sorted. Empty if they are.
    """
    scores = merged(hits, misses)
    n = len(scores)
    if not n:
        return []
    rises = scores[1:] != scores[:-1]
    if np.count_nonzero(rises) < CURVE_POINTS:
        thresholds = np.append(scores[0], scores[1:][rises])[::-1]
    else:
        thresholds = np.unique(scores[np.arange(CURVE_POINTS) * n // CURVE_POINTS])[::-1]
    taken, wrong = n - scores.searchsorted(thresholds), len(misses) - misses.searchsorted(thresholds)
    return [_point(*row, n) for row in zip(thresholds.tolist(), taken.tolist(), wrong.tolist(), strict=True)]


def coverage_at(hits: Scores, misses: Scores, threshold: float) -> CoveragePoint | None:
    """The point of the risk-coverage curve at any threshold; `None` if no score reaches it. Both arrays are sorted."""
    right, wrong = (len(scores) - int(scores.searchsorted(threshold)) for scores in (hits, misses))
    return _point(threshold, right + wrong, wrong, len(hits) + len(misses)) if right + wrong else None


def _point(threshold: float, taken: int, wrong: int, n: int) -> CoveragePoint:
    low, high = wilson_interval(wrong, taken)
    assert low is not None
    assert high is not None
    return CoveragePoint(
        threshold=threshold,
        n=taken,
        coverage=taken / n,
        hit_rate=(taken - wrong) / taken,
        error=wrong / taken,
        error_ci_low=low,
        error_ci_high=high,
    )


def merged(*runs: Scores) -> Scores:
    """Merge sorted arrays into one that is sorted."""
    scores = np.concatenate(runs)
    # A stable sort finds the sorted runs, and only merges them.
    scores.sort(kind="stable")
    return scores
