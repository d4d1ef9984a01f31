"""AUROC, and an interval for the difference between two judges' on the same questions."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import t as student

from hitrate.domain.question import choose

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


class Marks(NamedTuple):
    """How a judge did on each of some questions."""

    scores: Floats
    hits: Flags
    weights: Floats

    @property
    def hit_rate(self) -> float:
        return float(np.average(self.hits, weights=self.weights))

    @property
    def fewer(self) -> int:
        """The number of hits or of misses, whichever is smaller."""
        return int(min(self.hits.sum(), (~self.hits).sum()))


def marks_of(answers: Sequence[Sequence[float]], best: Sequence[int], weights: Floats) -> Marks:
    """Score and grade each answer's probabilities as the ledger would."""
    choices = [choose(probabilities) for probabilities in answers]
    hits = [choice.index == index for choice, index in zip(choices, best, strict=True)]
    return Marks(np.array([choice.separation for choice in choices]), np.array(hits), weights)


def auroc(marks: Marks) -> float:
    """Return the weighted chance that a hit outscores a miss, with a tie as one half."""
    return _auroc_and_influences(marks)[0]


def paired_gain(new: Marks, old: Marks, level: float) -> tuple[float, float, float]:
    """Return `new`'s AUROC less `old`'s, and its interval. Each needs two hits and two misses.

    The variance is the sum of squared differences between each question's influences on the two. That is DeLong's
    where both judges make the same choices, and it still holds where they do not. Student's t allows for few of a kind.
    """
    (new_auroc, new_influences), (old_auroc, old_influences) = map(_auroc_and_influences, (new, old))
    error = math.sqrt(np.square(new_influences - old_influences).sum())
    spread = error * float(student.ppf((1 + level) / 2, min(new.fewer, old.fewer) - 1))
    gain = new_auroc - old_auroc
    return gain, max(-1.0, gain - spread), min(1.0, gain + spread)


def _auroc_and_influences(marks: Marks) -> tuple[float, Floats]:
    hits, misses = marks.hits, ~marks.hits
    placements = np.where(hits, _share_below(marks, misses), 1 - _share_below(marks, hits))
    area = float(np.average(placements[hits], weights=marks.weights[hits]))
    influences = marks.weights * (placements - area)
    for kind in (hits, misses):
        count = int(kind.sum())
        influences[kind] *= math.sqrt(count / max(1, count - 1)) / marks.weights[kind].sum()
    return area, influences


def _share_below(marks: Marks, kind: Flags) -> Floats:
    """Return for each score the share of `kind`'s weight that is below it."""
    order = marks.scores[kind].argsort()
    scores, totals = marks.scores[kind][order], np.append(0.0, marks.weights[kind][order].cumsum())
    below = totals[scores.searchsorted(marks.scores, "left")] + totals[scores.searchsorted(marks.scores, "right")]
    return np.asarray(below / (2 * totals[-1]))
