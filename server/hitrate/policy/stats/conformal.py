"""Split conformal sets: the options whose probability reaches a floor computed from known answers.

If the next decision is exchangeable with the n earlier ones, the probability of its right option is
below the k-th smallest of theirs with chance at most k / (n + 1).
"""

import math
from collections.abc import Sequence

from hitrate.policy.calibrator import Answered


def conformal_floor(rows: Sequence[Answered], coverage: float) -> float | None:
    """Returns the least probability that puts an option in the set.

    It is `None` where the rows are too few, or the right answer is too often not among the options.
    """
    rank = math.floor((len(rows) + 1) * (1 - coverage) + 1e-9)
    if rank < 1:
        return None
    floor = sorted(map(_chance_given_to_the_answer, rows))[rank - 1]
    return floor if floor >= 0 else None


def _chance_given_to_the_answer(row: Answered) -> float:
    if row.outside_options:
        return -1.0
    if row.best_index is not None:
        return row.probabilities[row.best_index]
    # A miss that names no answer is taken at its worst. Leaving it out would keep only the hits.
    return min(chance for index, chance in enumerate(row.probabilities) if index != row.choice_index)


def conformal_set(probabilities: Sequence[float], floor: float) -> list[int]:
    """Returns the places of the options that reach the floor, likeliest first. The likeliest is always one."""
    ranked = sorted(range(len(probabilities)), key=lambda index: -probabilities[index])
    return [index for index in ranked if probabilities[index] >= floor] or ranked[:1]
