"""Turning the evidence for each option into probabilities, by how earlier decisions turned out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

CANDIDATES = 8
"""How many of a decision's leading options are kept for calibration."""
PRIOR_WEIGHTS = np.array([6.0, 0.5, 3.0, -0.5, -12.0])
_PRIOR_PRECISION = 1 / np.array([2.0, 0.15, 1.0, 0.4, 2.0]) ** 2
_STEPS = 20
_HITS_FOR_QUANTILE = 30
_USUAL_QUANTILE, _USUAL_SHARE = 0.05, 0.45
_LEAST_SUPPORT = 0.02
_SUPPORT_WITHOUT_EXAMPLES, _EXAMPLES_FOR_FULL_SUPPORT = 0.4, 30


class Trial(NamedTuple):
    """A decision as it was scored before its outcome was known, and that outcome."""

    features: Array
    """A row for each leading option, the chosen one first."""
    possible: NDArray[np.bool_]
    """Which of those may have been right."""
    weight: float
    nearest: float
    """The cosine of the nearest example or option."""


class Calibration(NamedTuple):
    weights: Array = PRIOR_WEIGHTS
    usual_nearest: float = 1.0
    """A cosine that the nearest example reached in nearly all hits."""


def calibrate(trials: Sequence[Trial]) -> Calibration:
    """Fit a conditional logit to the trials, with a Gaussian prior, by Fisher scoring with step halving.

    This is temperature scaling with a temperature for each feature. A trial's likelihood is the summed probability of
    its possible options. With no trials, the result is the prior.
    """
    if not trials:
        return Calibration()
    features = np.zeros((len(trials), CANDIDATES, len(PRIOR_WEIGHTS)))
    offered, possible = np.zeros((2, len(trials), CANDIDATES), np.bool_)
    for row, trial in enumerate(trials):
        size = len(trial.possible)
        features[row, :size], offered[row, :size], possible[row, :size] = trial.features, True, trial.possible
    counts = np.array([trial.weight for trial in trials], np.float64)
    counts *= counts.sum() / (counts @ counts)  # Against the prior, they count as their effective sample size.

    def loss(weights: Array) -> float:
        logits = features @ weights
        surprise = _log_sum(logits, offered) - _log_sum(logits, possible)
        return float(counts @ surprise + _PRIOR_PRECISION @ (weights - PRIOR_WEIGHTS) ** 2 / 2)

    weights, lowest = PRIOR_WEIGHTS, loss(PRIOR_WEIGHTS)
    for _ in range(_STEPS):
        step = _scoring_step(weights, features, offered, possible, counts)
        while (new_loss := loss(weights + step)) > lowest and np.abs(step).max() > 1e-4:
            step /= 2
        weights, gain, lowest = weights + step, lowest - new_loss, new_loss
        if gain < 0.01:
            break
    hits = [trial.nearest for trial in trials if trial.possible[0]]
    return Calibration(weights, float(np.quantile(hits, _USUAL_QUANTILE)) if len(hits) >= _HITS_FOR_QUANTILE else 1.0)


def probabilities_of(features: Array, calibration: Calibration, support: float) -> Array:
    """Return the fitted probabilities, mixed with even ones so that separation is at most `support`."""
    fitted = _softmax(features @ calibration.weights, np.ones(len(features), np.bool_))
    return support * fitted + (1 - support) / len(fitted)


def support_of(nearest: float, examples: int, mean_cosine: float, calibration: Calibration) -> float:
    """Rate from 0 to 1 whether enough is known that is like a task.

    It is least where the nearest example is no closer than two examples at random, and full where it is as close as
    usual. Both marks come from the category's own data, since tasks that share a template are all close.
    """
    span = min(_USUAL_SHARE * (1 - mean_cosine), calibration.usual_nearest - mean_cosine)
    closeness = float(np.clip((nearest - mean_cosine) / max(span, 1e-6), 0, 1))
    amount = float(np.interp(examples, [0, _EXAMPLES_FOR_FULL_SUPPORT], [_SUPPORT_WITHOUT_EXAMPLES, 1]))
    return max(_LEAST_SUPPORT, amount * closeness**2)


def _scoring_step(
    weights: Array, features: Array, offered: NDArray[np.bool_], possible: NDArray[np.bool_], counts: Array
) -> Array:
    logits = features @ weights
    before, after = _softmax(logits, offered), _softmax(logits, possible)
    flat = (features - before[:, None] @ features).reshape(-1, len(weights))
    gradient = (counts[:, None] * after).ravel() @ flat - _PRIOR_PRECISION * (weights - PRIOR_WEIGHTS)
    information = (flat.T * (counts[:, None] * before).ravel()) @ flat + np.diag(_PRIOR_PRECISION)
    return np.linalg.solve(information, gradient)


def _log_sum(logits: Array, mask: NDArray[np.bool_]) -> Array:
    masked = np.where(mask, logits, -np.inf)
    top = masked.max(axis=-1)
    total: Array = top + np.log(np.exp(masked - top[..., None]).sum(axis=-1))
    return total


def _softmax(logits: Array, mask: NDArray[np.bool_]) -> Array:
    return np.exp(np.where(mask, logits, -np.inf) - _log_sum(logits, mask)[..., None])
