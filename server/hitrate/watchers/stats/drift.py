"""Noticing that a stream of decisions has changed, from counts alone."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import NormalDist

from hitrate.domain.specs import Spec

Histogram = Mapping[str, int]

SCORE_CELLS = Spec("drift", (*(step / 20 for step in range(20)), 0.99, 1))
"""The top cell is split, since token probabilities crowd there. A histogram of scores has cells' indexes as keys."""
BLOCK = 200
_DAY_SECONDS = 86_400
_BLOCKS_KEPT = 5
_Z = NormalDist().inv_cdf(1 - 1e-5)
_LEAST_EFFECT = 0.08
_LEAST_EXPECTED = 10
_LEAST_SCORE_SHARE = 0.12


@dataclass(frozen=True, slots=True)
class DriftComparison:
    before: Histogram
    after: Histogram
    shifted: bool


@dataclass(slots=True)
class Stream:
    """Compares each block of decisions, and the last few together, with a baseline.

    The baseline is the first five blocks and then stays, so that a slow slide adds up. After a shift it is
    learnt again. A block is at least 200 decisions, and either a day or a tenth of all seen, so that a busy
    stream is not tested every second, nor its mornings against its nights.
    """

    baseline: dict[str, int] = field(default_factory=dict)
    recent: dict[str, int] = field(default_factory=dict)
    block: dict[str, int] = field(default_factory=dict)
    blocks: int = 0
    began: float = 0
    seen: int = 0

    def feed(self, counts: Histogram, at: float, *, ordered: bool) -> DriftComparison | None:
        """Add the decisions that came by the time `at`, in seconds. Returns a comparison if they end a block."""
        self.began = self.began if self.block else at
        self.block = _added(self.block, counts)
        self.seen += sum(counts.values())
        size = sum(self.block.values())
        if size < BLOCK or (size * 10 < self.seen and at - self.began < _DAY_SECONDS):
            return None
        block, baseline, self.block = self.block, self.baseline, {}
        self.blocks += 1
        self.recent = _added(self.recent, block)
        for sample in (block, self.recent) if baseline else ():
            if differs(baseline, sample, ordered=ordered):
                self.baseline, self.recent, self.blocks = {}, {}, 0
                return DriftComparison(baseline, sample, shifted=True)
        if self.blocks <= _BLOCKS_KEPT:
            self.baseline, self.recent = _added(baseline, block), {}
        elif self.blocks % _BLOCKS_KEPT == 0:
            self.recent = {}
        return DriftComparison(baseline, block, shifted=False) if baseline else None


def _added(first: Histogram, second: Histogram) -> dict[str, int]:
    return {**first, **{cell: first.get(cell, 0) + count for cell, count in second.items() if count}}


def differs(before: Histogram, after: Histogram, *, ordered: bool) -> bool:
    """Say whether two samples differ, by Pearson's χ² test at p = 10⁻⁵ and by enough to matter.

    Large enough is (χ² − df)·(1/n + 1/m) ≥ 0.08: a share going from 50% to 64%, or a mean moving by about
    0.3 standard deviations. Thin cells are joined, to their neighbours if `ordered`. The critical value is
    Wilson and Hilferty's approximation, which errs high.
    """
    n, m = sum(before.values()), sum(after.values())
    pooled = _added(before, after)
    least = (n + m) * max(_LEAST_EXPECTED / min(n, m), _LEAST_SCORE_SHARE if ordered else 0)
    cells = sorted(pooled, key=int) if ordered else sorted(pooled, key=lambda cell: (pooled[cell], cell))
    groups = [[0, 0]]
    for cell in cells:
        if sum(groups[-1]) >= least:
            groups.append([0, 0])
        groups[-1][0] += before.get(cell, 0)
        groups[-1][1] += after.get(cell, 0)
    if len(groups) > 1 and sum(groups[-1]) * min(n, m) < _LEAST_EXPECTED * (n + m):
        groups[-2:] = [[first + second for first, second in zip(*groups[-2:], strict=True)]]
    freedom = len(groups) - 1
    if not freedom:
        return False
    statistic = sum((a * m - b * n) ** 2 / (a + b) for a, b in groups) / (n * m)
    critical = freedom * (1 - 2 / (9 * freedom) + _Z * math.sqrt(2 / (9 * freedom))) ** 3
    return statistic > critical and (statistic - freedom) * (1 / n + 1 / m) >= _LEAST_EFFECT


def find_gap(scores: Histogram) -> float | None:
    """Find the score that parts two humps, if each has a fifth of the decisions and three times the density between.

    Densities are over a width of 0.15, so that scores which come only in tenths do not look like humps.
    """
    cells = [scores.get(str(index), 0) for index in range(len(SCORE_CELLS.bins))]
    cells[-2:] = [sum(cells[-2:])]
    windows = [sum(cells[max(0, index - 1) : index + 2]) for index in range(len(cells))]
    gaps = []
    for index in range(2, len(cells) - 2):
        valley, peak = windows[index], min(max(windows[:index]), max(windows[index + 1 :]))
        smaller = min(sum(cells[:index]), sum(cells[index + 1 :]))
        if smaller * 5 >= sum(cells) and peak >= 3 * valley and peak - valley >= 3 * math.sqrt(peak + valley):
            gaps.append(index)
    return SCORE_CELLS.edges[gaps[len(gaps) // 2]] if gaps else None


def mean_score(scores: Histogram) -> float:
    """Estimate the mean of a histogram of scores, to within half a cell."""
    bins = SCORE_CELLS.bins
    return sum(count * sum(bins[int(cell)]) / 2 for cell, count in scores.items()) / sum(scores.values())


def largest_change(comparison: DriftComparison) -> tuple[str, float, float]:
    """Return the cell whose share moved most, with its share before and after. In a tie, the cell that grew wins."""
    n, m = sum(comparison.before.values()), sum(comparison.after.values())
    moves = {
        cell: comparison.after.get(cell, 0) * n - comparison.before.get(cell, 0) * m
        for cell in {*comparison.before, *comparison.after}
    }
    cell = max(moves, key=lambda cell: (abs(moves[cell]), moves[cell], cell))
    return cell, comparison.before.get(cell, 0) / n, comparison.after.get(cell, 0) / m
