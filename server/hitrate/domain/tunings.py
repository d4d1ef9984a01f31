"""What `hitrate judge tune` saves: a change to how a local model scores, and the questions behind it."""

import math
from collections.abc import Sequence
from typing import Literal

from hitrate.domain.digests import digest
from hitrate.domain.fields import Reply
from hitrate.domain.question import choose

TUNED = "tuned"
Method = Literal["direction", "probe"]

_LEAST_SHARE = 1e-9
_LEAST_LEAD = 1e-3


class Adjustment(Reply):
    """A vector in one layer's space. It is derived from users' text."""

    method: Method
    layer: int
    """The block whose output is changed or read, counted from 0."""
    vector: list[float]
    """What a direction adds at the answer's position, or a probe's weights."""
    odds_weight: float = 0.0
    """For a probe: the weight of the model's own log odds for its choice."""
    bias: float = 0.0

    def rescored(self, probabilities: Sequence[float], activation: Sequence[float]) -> list[float]:
        """Give the choice the probe's chance of a hit, or as little as keeps it first. The rest keep their ratios."""
        logit = self.bias + self.odds_weight * log_odds(probabilities)
        logit += math.fsum(weight * value for weight, value in zip(self.vector, activation, strict=True))
        chance = (1 + math.tanh(logit / 2)) / 2
        chosen = choose(probabilities).index
        others = [max(share, _LEAST_SHARE) * (index != chosen) for index, share in enumerate(probabilities)]
        total = math.fsum(others)
        tie = max(others) / (total + max(others))
        # Below a tie the lead still rises with the chance, so that the probe's order is kept.
        top = max(chance, tie + _LEAST_LEAD * (1 + chance))
        return [top if index == chosen else (1 - top) * share / total for index, share in enumerate(others)]


class Tuning(Reply):
    model: str
    """The hub name or folder of the local model."""
    rotations: int
    base: str
    """The untuned judge's name with its fingerprint."""
    adjustment: Adjustment | None
    """`None` once the text of a question that it was fitted to has been erased."""
    questions: list[int]
    """The digests of the questions that it was fitted to or chosen on."""


def tuning_key(name: str) -> int:
    """Return the key under which the tuning of the judge `tuned:NAME` is saved."""
    return digest("tuning", name)


def log_odds(probabilities: Sequence[float]) -> float:
    """Return the log of the ratio of the two highest probabilities."""
    second, first = sorted(probabilities)[-2:]
    return math.log(first / max(second, _LEAST_SHARE))
