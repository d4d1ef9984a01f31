"""The mean of each answer's examples, and the spread that all answers share."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hitrate.learning.stats.neighbours import Labelled
from hitrate.learning.stats.vectors import UNIT, Floats

_LEAST_SHRINKAGE = 0.5
# What a sentence model typically gives, which stands in until there are examples.
_USUAL_SPREAD, _USUAL_COSINE, _PRIOR_EXAMPLES = 0.4, 0.1, 5


class Whitening(NamedTuple):
    matrix: Floats
    """Maps vectors to a space in which one answer's examples vary equally in every direction."""
    centre: Floats
    """The mean of all examples, in that space."""
    mean_cosine: float
    """The cosine of two examples taken at random."""


class Moments:
    """Exact sums over examples, which can be added and taken away."""

    def __init__(self, dimensions: int) -> None:
        self.count = 0
        self._products = np.zeros((dimensions, dimensions))
        self._sums: dict[int, NDArray[np.float64]] = {}
        self._counts: dict[int, int] = {}

    def add(self, examples: Sequence[Labelled], sign: int = 1) -> None:
        """Add the examples whose answer is known or, with a `sign` of -1, take them away."""
        if not (examples := [example for example in examples if not example.ruled_out]):
            return
        vectors = np.array([example.vector for example in examples], np.float64)
        self._products += np.dot(sign * vectors.T, vectors)
        self.count += sign * len(examples)
        for example, vector in zip(examples, vectors, strict=True):
            key = example.answer_key
            self._sums[key] = self._sums.get(key, 0) + sign * vector
            self._counts[key] = self._counts.get(key, 0) + sign
            if not self._counts[key]:
                del self._sums[key], self._counts[key]

    def totals(self, keys: Sequence[Collection[int]]) -> tuple[Floats, Floats]:
        """Return the sum and the number of the examples that have any of each option's keys."""
        sums, counts = np.zeros((len(keys), len(self._products)), np.float32), np.zeros(len(keys), np.float32)
        for option, option_keys in enumerate(keys):
            for key in option_keys:
                if key in self._counts:
                    sums[option] += self._sums[key]
                    counts[option] += self._counts[key]
        return sums / np.float32(UNIT), counts

    def whitening(self) -> Whitening:
        """Invert the covariance within answers, shrunk toward a sphere, and the more so the fewer the examples."""
        size, count = len(self._products), self.count
        sums = np.array(list(self._sums.values())).reshape(-1, size) / UNIT
        within = self._products / UNIT**2 - (sums.T / np.array(list(self._counts.values()))) @ sums
        freedom = count - len(sums)
        variance = (np.trace(within) + _PRIOR_EXAMPLES * _USUAL_SPREAD) / (freedom + _PRIOR_EXAMPLES) / size
        shrinkage = max(_LEAST_SHRINKAGE, size / (size + freedom))
        covariance = (1 - shrinkage) * within / max(freedom, 1) + shrinkage * variance * np.eye(size)
        matrix = np.linalg.inv(np.linalg.cholesky(covariance)).T.astype(np.float32, order="C")

        total = sums.sum(axis=0)
        prior_pairs = _PRIOR_EXAMPLES**2
        mean_cosine = (total @ total - count + prior_pairs * _USUAL_COSINE) / (count * (count - 1) + prior_pairs)
        centre = (total / (count + _PRIOR_EXAMPLES)).astype(np.float32) @ matrix
        return Whitening(matrix, centre, float(mean_cosine))
