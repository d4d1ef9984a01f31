"""Fitting both methods on one half of the questions, and trying each once on the other."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hitrate.domain.question import choose
from hitrate.domain.tunings import Adjustment, log_odds
from hitrate.tuning.models import Trial
from hitrate.tuning.stats.auroc import Floats, Marks, auroc, marks_of, paired_gain
from hitrate.tuning.stats.fits import difference_of_means, fit_probe

# Two methods are tried, so each has half of the 5% (Bonferroni).
LEVEL = 0.975
_STRENGTHS = (0.5, 1.0, 2.0, 4.0, 8.0)


@dataclass(frozen=True, slots=True)
class Observation:
    """The untuned model's answer to one question."""

    key: int
    """The question's digest."""
    probabilities: list[float]
    activations: Mapping[int, Floats]
    best: int
    weight: float

    @property
    def hit(self) -> bool:
        return choose(self.probabilities).index == self.best


Steer = Callable[[Observation, Sequence[Adjustment]], Sequence[Sequence[float]]]
"""Gives the model's probabilities for a question with each direction added."""


class Experiment(NamedTuple):
    fitted: list[Observation]
    hit_rate: float
    auroc: float
    trials: list[Trial]
    winner: Adjustment | None


def split(observations: Sequence[Observation]) -> tuple[list[Observation], list[Observation]]:
    """Deal the hits, and then the misses, to two halves in the order of their digests."""
    ordered = sorted(observations, key=lambda each: (each.hit, each.key))
    return ordered[::2], ordered[1::2]


def run_experiment(observations: Sequence[Observation], steer: Steer) -> Experiment:
    """Make every choice on the first half, so that the second gives a fair interval."""
    fitted, held_out = split(observations)
    marks = _marks(fitted, [each.probabilities for each in fitted])
    activations = {layer: np.stack([each.activations[layer] for each in fitted]) for layer in fitted[0].activations}
    direction, strength = _best_direction(fitted, activations, marks, steer)
    probe = fit_probe(activations, np.array([log_odds(each.probabilities) for each in fitted]), marks)

    untuned = _marks(held_out, [each.probabilities for each in held_out])
    steered = [steer(each, [direction])[0] for each in held_out]
    probed = [probe.rescored(each.probabilities, each.activations[probe.layer].tolist()) for each in held_out]
    tried = [
        (_trial(direction, strength, _marks(held_out, steered), untuned), direction),
        (_trial(probe, None, _marks(held_out, probed), untuned), probe),
    ]
    trial, adjustment = max(tried, key=lambda pair: (pair[0].better, pair[0].gain or 0))
    trials = [trial for trial, _ in tried]
    return Experiment(fitted, untuned.hit_rate, auroc(untuned), trials, adjustment if trial.better else None)


def _marks(observations: Sequence[Observation], answers: Sequence[Sequence[float]]) -> Marks:
    return marks_of(answers, [each.best for each in observations], np.array([each.weight for each in observations]))


def _best_direction(
    fitted: Sequence[Observation], activations: Mapping[int, Floats], untuned: Marks, steer: Steer
) -> tuple[Adjustment, float]:
    """Choose the layer and strength with the best AUROC, preferring those that lose no hits."""
    differences = {layer: difference_of_means(values, untuned) for layer, values in activations.items()}
    candidates = [
        (Adjustment(method="direction", layer=layer, vector=(strength * difference).tolist()), strength)
        for layer, difference in differences.items()
        for strength in _STRENGTHS
    ]
    answers = [steer(each, [direction for direction, _ in candidates]) for each in fitted]

    def merit(index: int) -> tuple[bool, float]:
        marks = _marks(fitted, [row[index] for row in answers])
        return marks.hit_rate >= untuned.hit_rate, auroc(marks) if marks.fewer else 0.0

    return candidates[max(range(len(candidates)), key=merit)]


def _trial(adjustment: Adjustment, strength: float | None, marks: Marks, untuned: Marks) -> Trial:
    gain, low, high = paired_gain(marks, untuned, LEVEL) if marks.fewer > 1 else (None, None, None)
    return Trial(
        method=adjustment.method,
        layer=adjustment.layer,
        strength=strength,
        hit_rate=marks.hit_rate,
        auroc=None if gain is None else auroc(marks),
        gain=gain,
        ci_low=low,
        ci_high=high,
        # A direction can raise AUROC by turning doubtful hits into misses.
        better=low is not None and low > 0 and marks.hit_rate >= untuned.hit_rate,
    )
