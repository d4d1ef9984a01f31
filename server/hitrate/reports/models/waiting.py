"""The decisions whose outcomes have not come, in groups of close scores."""

from typing import Any, NamedTuple

SCORE_STEPS = 100


class WaitingScores(NamedTuple):
    """The pending and unchecked decisions of one bin whose scores are in the same hundredth."""

    series_id: int
    bin: int
    split: tuple[Any, ...]
    mean_score: float
    decisions: int
