"""What the scores look like, which needs no outcomes."""

import numpy as np

from hitrate.reports.models.calibration import CommonScore, Shape, ShapeWarning
from hitrate.reports.stats.ranking import BLOCK, Scores

HISTOGRAM_BARS = 20
FEWEST_TO_WARN = 20
HIGH_MEDIAN = 0.9
NARROW_RANGE = 0.1
COLLAPSED_SHARE = 0.8
_INNER_EDGES = np.arange(1, HISTOGRAM_BARS) / HISTOGRAM_BARS


def shape_of(scores: Scores) -> Shape | None:
    """Describe the distribution of sorted scores, or return `None` if there are none.

    Of equally common scores, the highest comes first.
    """
    n = len(scores)
    if not n:
        return None
    distinct, top = _commonest(scores)
    p05, median, p95 = (_quantile(scores, share) for share in (0.05, 0.5, 0.95))
    shape = Shape(
        n=n,
        min=float(scores[0]),
        p05=p05,
        median=median,
        p95=p95,
        max=float(scores[-1]),
        distinct=distinct,
        commonest=[CommonScore(score=score, share=count / n) for count, score in top],
        commonest_share=sum(count for count, _ in top) / n,
        histogram=np.diff([0, *scores.searchsorted(_INNER_EDGES), n]).tolist(),
        warnings=[],
    )
    if n >= FEWEST_TO_WARN:
        shape.warnings = _warnings(shape)
    return shape


def _commonest(scores: Scores) -> tuple[int, list[tuple[int, float]]]:
    """How many distinct scores there are, and the count and value of the three commonest."""
    candidates, distinct, start = [], 0, 0
    while start < len(scores):
        end = int(scores.searchsorted(scores[start : start + BLOCK][-1], "right"))
        block = scores[start:end]
        starts = np.flatnonzero(np.concatenate(([True], block[1:] != block[:-1], [True])))
        counts = np.diff(starts)
        candidates += [(int(counts[i]), float(block[starts[i]])) for i in counts.argsort(kind="stable")[-3:]]
        distinct, start = distinct + len(counts), end
    return distinct, sorted(candidates, reverse=True)[:3]


def _quantile(scores: Scores, share: float) -> float:
    """Return NumPy's quantile, giving it only the two scores that it needs, since it would copy them all."""
    index, fraction = divmod(share * (len(scores) - 1), 1)
    return float(np.quantile(scores[int(index) : int(index) + 2], fraction))


def _warnings(shape: Shape) -> list[ShapeWarning]:
    warnings = []
    if shape.median >= HIGH_MEDIAN:
        text = f"Scores are high: half are {shape.median:.3g} or more, so a high one says little by itself."
        warnings.append(ShapeWarning(kind="high", text=text))
    if shape.distinct > 1 and round(shape.p95 - shape.p05, 9) <= NARROW_RANGE:
        text = f"Scores are narrow: nine in ten lie from {shape.p05:.3g} to {shape.p95:.3g}, so few bins are used."
        warnings.append(ShapeWarning(kind="narrow", text=text))
    if shape.commonest_share >= COLLAPSED_SHARE:
        values = " or ".join(f"{common.score:g}" for common in shape.commonest)
        text = (
            f"Scores are collapsed: {shape.commonest_share:.0%} are {values}, and no threshold can part equal scores."
        )
        warnings.append(ShapeWarning(kind="collapsed", text=text))
    return warnings
