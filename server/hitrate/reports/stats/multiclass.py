"""Brier score, log loss and calibration curves over all classes, from sums whose size does not grow with the rows."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hitrate.domain.intervals import wilson_interval
from hitrate.domain.question import LETTERS, comparable
from hitrate.domain.specs import Spec
from hitrate.domain.weights import Rate
from hitrate.reports.models.multiclass import ClassBin, ClassCurve, Multiclass
from hitrate.reports.stats.calibration_error import Claims, ece_bounds
from hitrate.reports.stats.ranking import rank_scores
from hitrate.reports.stats.verdict import NOTABLE_GAP

Floats = NDArray[np.float64]

UNKNOWN = -1
"""The answer of a miss whose right answer was not reported."""
OUTSIDE = -2
"""The answer of a miss whose right answer was never offered, and so had a probability of 0."""
MOST_CURVES = 20_000
"""A report whose tables would have more curves than this between them has none."""
NUMBERS_AT_ONCE = 250_000
# With more labels than this, and than any one decision offers, they are the answers to questions and no classes.
_MOST_LABELS = 26
_CLIP = float(np.finfo(np.float64).eps)


class ClassSums:
    """The running sums of one table.

    With y the indicator of the right answer, the Brier score is the mean of Σₖ (pₖ − yₖ)², and the log loss is the
    mean of −ln p(answer), clipped to [2⁻⁵², 1 − 2⁻⁵²]. They equal scikit-learn's `brier_score_loss` and `log_loss`.
    A class's ECE is Σ over bins of n_bin / n · |frequency − mean probability|.
    """

    def __init__(self, spec: Spec, *, curves: bool = True, positive: str | None = None) -> None:
        """Of two classes, the positive one is `positive`, or else the later in alphabetical order, such as 1 or yes."""
        self._positive = positive and comparable(positive)
        self._chances: dict[tuple[str, bool, float], list[Floats]] = defaultdict(list)
        """Of two classes, the positive one's probabilities: by that class, whether it was the answer, and weight."""
        self._spec, self._curves = spec, curves
        self._n = self._unknown = self._most_options = 0
        self._weight = self._squared_error = self._log_loss = 0.0
        self._by_position: dict[str, Floats] = {}
        self._by_label: dict[str, Floats] = {}
        self._spellings: dict[str, str] = {}
        self.wants_labels = curves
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
        column, `UNKNOWN` or `OUTSIDE`. A decision whose weight is 0 is left out.
        """
        if weights is not None and not weights.all():
            kept = weights > 0
            probabilities, answers, weights = probabilities[kept], answers[kept], weights[kept]
        if not len(answers):
            return
        self._n += len(answers)
        self._unknown += int(np.count_nonzero(answers == UNKNOWN))
        if self._unknown:
            return
        weights = np.ones(len(answers)) if weights is None else weights
        option_count = probabilities.shape[1]
        self._most_options = max(self._most_options, option_count)
        keys = self._label_keys(labels)
        step = NUMBERS_AT_ONCE // option_count
        for start in range(0, len(answers), step):
            part = slice(start, start + step)
            self._add_part(np.asarray(probabilities[part], np.float64), answers[part], keys, weights[part])

    def _add_part(self, probabilities: Floats, answers: NDArray[np.integer], keys: list[str], weights: Floats) -> None:
        right = answers[:, None] == np.arange(probabilities.shape[1])
        squared_errors = np.square(probabilities - right).sum(axis=1) + (answers == OUTSIDE)
        given = (probabilities * right).sum(axis=1).clip(_CLIP, 1 - _CLIP)
        self._weight += float(weights.sum())
        self._squared_error += float((squared_errors * weights).sum())
        self._log_loss -= float((np.log(given) * weights).sum())
        if self._curves and self._most_options == 2:
            two = keys or list(LETTERS[:2])
            name = self._positive if self._positive in two else max(two, key=_class_order)
            column = two.index(name)
            for weight in np.unique(weights).tolist():
                for came in (True, False):
                    rows = (weights == weight) & (right[:, column] == came)
                    self._chances[name, came, weight].append(probabilities[rows, column])
        if self._curves:
            sums = self._bin_sums(probabilities, right, weights)
            for classes, names in ((self._by_position, LETTERS), (self._by_label, keys)):
                for name, of_class in zip(names, sums, strict=False):
                    classes[name] = classes.get(name, 0) + of_class

    def result(self) -> Multiclass | None:
        """Return the figures, or `None` if nothing was added."""
        if not self._n:
            return None
        if self._unknown:
            # Only misses can lack an answer, so figures over the other rows would flatter.
            return Multiclass(n=self._n, unknown=self._unknown)
        classes = self._by_position
        if self.wants_labels:
            classes = {self._spellings[key]: self._by_label[key] for key in sorted(self._by_label, key=_class_order)}
        curves = [self._curve(label, sums) for label, sums in classes.items()]
        named = [curve for curve in curves if comparable(curve.label) == self._positive]
        positive = (named or curves)[-1] if len(curves) == 2 else None
        return Multiclass(
            n=self._n,
            unknown=0,
            brier=self._squared_error / self._weight / (2 if self._most_options == 2 else 1),
            log_loss=self._log_loss / self._weight,
            classwise_ece=_ece(np.hstack(list(classes.values()))) if classes else None,
            classes_by="label" if self.wants_labels else "position",
            positive=positive and positive.label,
            auroc=self._auroc() if positive else None,
            warning=_warning(positive, classes[positive.label]) if positive and self.wants_labels else None,
            classes=curves,
        )

    def _auroc(self) -> float | None:
        """Return the AUROC of the positive class's probability, if that was one class in every decision."""
        if len({name for name, _, _ in self._chances}) != 1:
            return None
        sides: dict[bool, dict[float, Floats]] = {True: {}, False: {}}
        for (_, came, weight), pieces in self._chances.items():
            sides[came][weight] = np.sort(np.concatenate(pieces))
        ranking = rank_scores(sides[True], sides[False])
        return None if ranking is None else ranking.auroc

    def _label_keys(self, labels: Sequence[str | None] | None) -> list[str]:
        """Return the class of each label, or nothing if labels cannot name this table's classes."""
        if self.wants_labels and labels is not None:
            spellings = {comparable(label): label for label in labels if label is not None}
            most = max(_MOST_LABELS, self._most_options)
            if len(spellings) == len(labels) and len(spellings.keys() | self._spellings.keys()) <= most:
                for key, label in spellings.items():
                    self._spellings[key] = min(label, self._spellings.get(key, label))
                return list(spellings)
        self.wants_labels = False
        return []

    def _bin_sums(self, probabilities: Floats, right: NDArray[np.bool_], weights: Floats) -> Floats:
        """Return for each class a column for each bin: rows, answers, and the sums of w, w², w·p, w·y and w²·y."""
        edges, option_count = self._spec.edges, probabilities.shape[1]
        bin_count = len(edges) - 1
        bins = np.searchsorted(edges[1:-1], probabilities, "right" if self._spec.closed == "left" else "left")
        cells = (bins + bin_count * np.arange(option_count)).ravel()
        answered, w = right.ravel(), np.repeat(weights, option_count)
        right_cells, right_w = cells[answered], w[answered]
        terms = [
            (cells, None),
            (right_cells, None),
            (cells, w),
            (cells, w * w),
            (cells, w * probabilities.ravel()),
            (right_cells, right_w),
            (right_cells, right_w * right_w),
        ]
        sums = np.array([np.bincount(at, term, option_count * bin_count) for at, term in terms], np.float64)
        return sums.reshape(len(terms), option_count, bin_count).swapaxes(0, 1)

    def _curve(self, label: str, sums: Floats) -> ClassCurve:
        bins = []
        for (lo, hi), column in zip(self._spec.bins, sums.T.tolist(), strict=True):
            n, _, weight, squares, claimed, seen, seen_squares = column
            if n:
                frequency = seen / weight
                # The effective size of `weighted_mean`, from sums, since each row may have a weight of its own.
                size = weight * weight / squares
                if spread := seen_squares * (1 - frequency) ** 2 + (squares - seen_squares) * frequency**2:
                    size = min(size, weight * weight * frequency * (1 - frequency) / spread) or size
                low, high = wilson_interval(frequency * size, size)
                rates = {"mean_probability": claimed / weight, "frequency": frequency, "ci_low": low, "ci_high": high}
                bins.append(ClassBin.model_validate({"lo": lo, "hi": hi, "n": n, **rates}))
        return ClassCurve(label=label, n=int(sums[0].sum()), answers=int(sums[1].sum()), ece=_ece(sums), bins=bins)


def _warning(curve: ClassCurve, sums: Floats) -> str | None:
    """Say that a class's probability is off, if its ECE passes the test by which a verdict is uneven.

    Too high a chance makes one class's choices overconfident and the other's underconfident, which cancel in a verdict.
    """
    _, _, weight, squares, claimed, seen, _ = sums[:, sums[0] > 0].tolist()
    bins = []
    for bin, total, size in zip(curve.bins, weight, np.square(weight) / squares, strict=True):
        rate, claim = bin.frequency, bin.mean_probability
        brier = rate * (1 - rate) + (claim - rate) ** 2
        bins.append(Claims(float(size), rate, claim, brier, total, Rate(rate, bin.ci_low, bin.ci_high)))
    if ece_bounds(bins)[0] < NOTABLE_GAP:
        return None
    return (
        f"The chance of {curve.label} is off by {curve.ece:.2f} on average: "
        f"it claims {sum(claimed) / sum(weight):.2f}, and happens {sum(seen) / sum(weight):.2f} of the time."
    )


def _ece(sums: Floats) -> float:
    _, _, weight, _, claimed, seen, _ = sums
    return float(np.abs(claimed - seen).sum() / weight.sum())


def _class_order(key: str) -> tuple[int, str]:
    # Numbers sort by length first, so that class 10 follows class 9.
    return len(key) if key.isdigit() else 0, key
