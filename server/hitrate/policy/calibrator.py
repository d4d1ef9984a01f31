"""A fitted calibrator. Applying one needs no NumPy, since it is on the path of every decision."""

import math
from bisect import bisect_right
from datetime import datetime
from typing import Literal, NamedTuple

from hitrate.domain.fields import Reply
from hitrate.domain.rows import Scale

CalibratorKind = Literal["isotonic", "platt", "temperature", "prior"]
SAMPLE_OUTCOMES = 5_000
"""About the most live outcomes, and the most imported ones, that a curve is fitted to."""
CLAIM_MARGIN = 1e-4
"""A claim is kept this far from 0 and 1, where its logit would be infinite."""


def logit(probability: float) -> float:
    return math.log(probability / (1 - probability))


def sigmoid(value: float) -> float:
    return (1 + math.tanh(value / 2)) / 2


class Curve(Reply):
    """From a score to the chance of being right.

    Isotonic: straight lines between the points (`scores`, `chances`), and level beyond them.
    The others: sigmoid(`slope` · logit(claim) + `intercept`), where the claim is the confidence, or
    (1 + separation) / 2. A temperature is 1 / `slope`.
    """

    kind: CalibratorKind
    scale: Scale
    scores: list[float] = []
    chances: list[float] = []
    slope: float = 1.0
    intercept: float = 0.0

    def at(self, score: float) -> float:
        """Returns the chance that a decision with this score is right."""
        if self.kind != "isotonic":
            claim = (1 + score) / 2 if self.scale == "separation" else score
            return sigmoid(self.slope * logit(min(max(claim, CLAIM_MARGIN), 1 - CLAIM_MARGIN)) + self.intercept)
        scores, chances = self.scores, self.chances
        above = bisect_right(scores, score)
        if above in (0, len(scores)):
            return chances[max(above - 1, 0)]
        along = (score - scores[above - 1]) / (scores[above] - scores[above - 1])
        return chances[above - 1] + along * (chances[above] - chances[above - 1])


class Fit(Reply):
    """One version of a series' calibrator."""

    version: int
    fitted_at: datetime
    hits: int
    misses: int
    """With `hits`, the series' outcomes at the time."""
    sample: int
    """How many of them it was fitted to."""
    curve: Curve
    typical_scores: list[float | None]
    """The sample's median score in each bin of the policy's spec."""
    conformal_floor: float | None
    """The least probability that puts an option in the conformal set. `null` where no set can be given."""
    basis: str
    """The rules that it was fitted under."""
    cleared_curve: Curve | None = None
    """Where some choices are held back from `auto` or have rules of their own, the curve of the others."""
    choice_curves: dict[str, Curve] = {}
    """The curves of the choices that have a `max_error` of their own and `min_outcomes` outcomes."""
    typical_upper_scores: list[tuple[float, float]] = []
    """The lower edge of each upper part of the top bin, with the sample's median score there."""
    upper_shares: list[tuple[float, float]] = []
    """The lower edge of each upper part, with its estimated share of the top bin's decisions."""

    @property
    def outcomes(self) -> int:
        return self.hits + self.misses


class Sampled(NamedTuple):
    """A hit or a miss, as a calibrator sees it."""

    score: float
    hit: bool
    live: bool
    seconds: float
    """When it was decided, from any fixed origin."""
    confidence: float | None = None
    seq: int = 0
    option_count: int | None = None
    chance: float = 1.0
    choice_key: int | None = None


class Answered(NamedTuple):
    """A hit or a miss that has a probability for each option."""

    probabilities: list[float]
    choice_index: int | None
    best_index: int | None
    outside_options: bool = False
