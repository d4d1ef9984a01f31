"""The evidence for each option, as five numbers that the calibration weighs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hitrate.learning.stats.moments import Moments, Whitening
from hitrate.learning.stats.neighbours import Neighbours
from hitrate.learning.stats.vectors import Floats

NEIGHBOURS = 96
_BANDWIDTH = 0.06
_RIDGE = 0.03
_TEXTS_IN_REGRESSION = 8


class OptionSet(NamedTuple):
    keys: list[tuple[int, int]]
    """The two keys under which an option's examples may be filed: first its own, and then that of its text."""
    vectors: Floats
    """Each option's own text, which is its first example."""


def belonging(answer_keys: NDArray[np.int64], options: OptionSet) -> NDArray[np.bool_]:
    """Return a matrix that tells, for each answer and option, whether the answer is that option."""
    own, of_text = np.array(options.keys, np.int64).T
    found: NDArray[np.bool_] = (answer_keys[:, None] == own) | (answer_keys[:, None] == of_text)
    return found


def features_of(
    vector: Floats, options: OptionSet, near: Neighbours, moments: Moments, whitening: Whitening
) -> NDArray[np.float64]:
    """Return a row for each option.

    All distances are cosines after whitening, which discounts the ways in which one answer's examples differ anyway.
    The columns are:

    - the cosine to the mean of the option's examples, which is a linear discriminant and sees all of them;
    - the log of a kernel density over the nearest examples;
    - a kernel ridge regression on those, which draws the line between options that are easily confused;
    - the log of the option's number of examples, by which the calibration allows for options that have more;
    - the share of the density that comes from reports that the option was wrong.
    """
    sums, counts = moments.totals([set(keys) for keys in options.keys])
    means = (sums + options.vectors) / (counts[:, None] + 1)
    task, examples, texts, means = (
        _unit(each @ whitening.matrix - whitening.centre) for each in (vector, near.vectors, options.vectors, means)
    )
    belongs, known = belonging(near.answer_keys, options), ~near.ruled_out
    kernel, text_kernel = _kernel(examples @ task), _kernel(texts @ task)
    density = kernel[known] @ belongs[known] + text_kernel
    against = kernel[~known] @ belongs[~known]

    best_texts = np.argsort(-text_kernel, kind="stable")[:_TEXTS_IN_REGRESSION]
    points = np.vstack([examples[known], texts[best_texts]])
    targets = np.vstack([belongs[known], best_texts[:, None] == np.arange(len(texts))])
    regression = _regression_weights(task, points) @ targets
    return np.column_stack([means @ task, np.log(density), regression, np.log1p(counts), against / (against + density)])


def _kernel(cosines: Floats) -> NDArray[np.float64]:
    return np.exp((cosines.astype(np.float64) - 1) / _BANDWIDTH)


def _regression_weights(task: Floats, points: Floats) -> NDArray[np.float64]:
    """Solve (K + ridge) w = k for a Gaussian kernel as wide as the points are far from the task."""
    to_task = 1 - (points @ task).astype(np.float64)
    width = max(float(to_task.mean()), 1e-3)
    gram = np.exp(((points @ points.T).astype(np.float64) - 1) / width)
    return np.asarray(np.linalg.solve(gram + _RIDGE * np.eye(len(points)), np.exp(-to_task / width)), np.float64)


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-9))
    return unit
