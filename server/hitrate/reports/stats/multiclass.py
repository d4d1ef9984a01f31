"""Brier score, log loss and calibration curves over all classes, from sums whose size does not grow with the rows."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hitrate.domain import limits
from hitrate.domain.intervals import wilson_interval
from hitrate.domain.question import LETTERS, comparable
from hitrate.domain.specs import Spec
from hitrate.reports.models.multiclass import ClassBin, ClassCurve, Multiclass

Floats = NDArray[np.float64]

UNKNOWN = -1
"""The answer of a miss whose right answer was not reported."""
OUTSIDE = -2
"""The answer of a miss whose right answer was never offered, and so had a probability of 0."""
_CLIP = float(np.finfo(np.float64).eps)


class ClassSums:
    """The running sums of one table.

    With y the indicator of the right answer, the Brier score is the mean of Σₖ (pₖ − yₖ)², and the log loss is the
    mean of −ln p(answer), clipped to [2⁻⁵², 1 − 2⁻⁵²]. They equal scikit-learn's `brier_score_loss` and `log_loss`.
    A class's ECE is Σ over bins of n_bin / n · |frequency − mean probability|.
    """

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._n = self._unknown = 0
        self._weight = self._squared_error = self._log_loss = 0.0
        self._by_position: dict[str, Floats] = {}
        self._by_label: dict[str, Floats] = {}
        self._spellings: dict[str, str] = {}
        self.wants_labels = True
        """False once the options have proved not to be one small set of labels."""

    def add(
        self,
        probabilities: Floats,
        answers: NDArray[np.integer],
        labels: Sequence[str | None] | None = None,
        weights: Floats | None = None,
    ) -> None:
        """Count decisions that have an outcome and share their options.

        `probabilities` has a row for each decision and a column for each label. An answer is the index of the right
        column, `UNKNOWN` or `OUTSIDE`. Weights are above 0.
        """
        if not len(answers):
            return
        self._n += len(answers)
        self._unknown += int(np.count_nonzero(answers == UNKNOWN))
        if self._unknown:
            return
        weights = np.ones(len(answers)) if weights is None else weights
        keys = self._label_keys(labels)
        given = np.zeros(len(answers))
        for index in range(probabilities.shape[1]):
            column, right = np.ascontiguousarray(probabilities[:, index], np.float64), answers == index
            np.copyto(given, column, where=right)
            self._squared_error += float((np.square(column - right) * weights).sum())
            sums = self._bin_sums(column, right, weights)
            self._by_position[LETTERS[index]] = self._by_position.get(LETTERS[index], 0) + sums
            if keys:
                self._by_label[keys[index]] = self._by_label.get(keys[index], 0) + sums
        self._weight += float(weights.sum())
        self._squared_error += float(weights[answers == OUTSIDE].sum())
        self._log_loss -= float((np.log(given.clip(_CLIP, 1 - _CLIP)) * weights).sum())

    def result(self, positive: str | None = None) -> Multiclass | None:
        """Return the figures, or `None` if nothing was added.

        Of two classes, the positive one is `positive`, or else the later in alphabetical order, such as 1 or yes.
        """
        if not self._n:
            return None
        if self._unknown:
            # Only misses can lack an answer, so figures over the other rows would flatter.
            return Multiclass(n=self._n, unknown=self._unknown)
        classes = self._by_position
        if self.wants_labels:
            classes = {self._spellings[key]: self._by_label[key] for key in sorted(self._by_label, key=_class_order)}
        curves = [self._curve(label, sums) for label, sums in classes.items()]
        named = [label for label in classes if positive is not None and comparable(label) == comparable(positive)]
        return Multiclass(
            n=self._n,
            unknown=0,
            brier=self._squared_error / self._weight / (2 if len(self._by_position) == 2 else 1),
            log_loss=self._log_loss / self._weight,
            classwise_ece=_ece(np.hstack(list(classes.values()))),
            classes_by="label" if self.wants_labels else "position",
            positive=(named or list(classes))[-1] if len(classes) == 2 else None,
            classes=curves,
        )

    def _label_keys(self, labels: Sequence[str | None] | None) -> list[str]:
        """Return the class of each label, or nothing if labels cannot name this table's classes."""
        if self.wants_labels and labels is not None:
            spellings = {comparable(label): label for label in labels if label is not None}
            if len(spellings) == len(labels) and len(spellings.keys() | self._spellings.keys()) <= limits.OPTIONS:
                for key, label in spellings.items():
                    self._spellings[key] = min(label, self._spellings.get(key, label))
                return list(spellings)
        self.wants_labels = False
        return []

    def _bin_sums(self, column: Floats, right: NDArray[np.bool_], weights: Floats) -> Floats:
        """Return a column for each bin: rows, answers, and the sums of w, w², w·p and w·y."""
        edges = self._spec.edges
        bins = np.searchsorted(edges[1:-1], column, "right" if self._spec.closed == "left" else "left")
        terms = (None, right, weights, weights * weights, weights * column, weights * right)
        return np.array([np.bincount(bins, term, len(edges) - 1) for term in terms], np.float64)

    def _curve(self, label: str, sums: Floats) -> ClassCurve:
        bins = []
        for (lo, hi), (n, _, weight, squares, claimed, seen) in zip(self._spec.bins, sums.T.tolist(), strict=True):
            if n:
                # Kish's effective sample size, which is n where the weights are equal.
                size, frequency = weight * weight / squares, seen / weight
                low, high = wilson_interval(frequency * size, size)
                rates = {"mean_probability": claimed / weight, "frequency": frequency, "ci_low": low, "ci_high": high}
                bins.append(ClassBin.model_validate({"lo": lo, "hi": hi, "n": n, **rates}))
        return ClassCurve(label=label, n=int(sums[0].sum()), answers=int(sums[1].sum()), ece=_ece(sums), bins=bins)


def _ece(sums: Floats) -> float:
    _, _, weight, _, claimed, seen = sums
    return float(np.abs(claimed - seen).sum() / weight.sum())


def _class_order(key: str) -> tuple[int, str]:
    # Numbers sort by length first, so that class 10 follows class 9.
    return len(key) if key.isdigit() else 0, key
