"""What the learned judge knows of one category, in memory. It needs no ledger, model or lock of its own."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hitrate.learning.stats.calibration import CANDIDATES, Calibration, Trial, calibrate, probabilities_of, support_of
from hitrate.learning.stats.features import NEIGHBOURS, OptionSet, belonging, features_of
from hitrate.learning.stats.moments import Moments, Whitening
from hitrate.learning.stats.neighbours import Labelled, NeighbourIndex
from hitrate.learning.stats.vectors import UNIT, Rounded, as_floats

_CITED = 3
_TRIALS = 2_000
# A fit is made again once this share of the examples has changed, so its cost for each change stays small.
_STALE_SHARE, _MOST_STALE = 0.02, 100


class Lesson(NamedTuple):
    """An example whose outcome is known."""

    labelled: Labelled
    order: int = 0
    """Its place among the category's decisions. Calibration reads the latest."""
    candidates: dict[str, Any] | None = None
    weight: float = 0.0


class Scored(NamedTuple):
    probabilities: list[float]
    similar: list[tuple[str, float]]
    """The id and cosine of the nearest examples."""
    examples: int
    support: float
    """From 0 to 1: whether enough is known that is like this task. Separation is at most this."""
    knew_answer: bool
    candidates: dict[str, Any]
    """To be given back in the `Lesson`."""


class Learner:
    def __init__(self, dimensions: int) -> None:
        self._index, self._moments = NeighbourIndex(dimensions), Moments(dimensions)
        self._trials: dict[str, tuple[int, Trial]] = {}
        self._fit: tuple[Whitening, Calibration] | None = None
        self._changes = 0

    def learn(self, lessons: Sequence[Lesson]) -> None:
        """Add the lessons, each in place of any earlier one with its id."""
        self.unlearn([lesson.labelled.id for lesson in lessons])
        examples = [lesson.labelled for lesson in lessons]
        self._index.add(examples)
        self._moments.add(examples)
        self._changes += len(lessons)
        for lesson in lessons:
            if lesson.candidates is not None and lesson.weight:
                self._trials[lesson.labelled.id] = lesson.order, _trial_of(lesson, lesson.candidates)
        if len(self._trials) > 2 * _TRIALS:
            self._trials = self._latest_trials()

    def unlearn(self, ids: Sequence[str]) -> None:
        removed = [example for example_id in ids if (example := self._index.remove(example_id))]
        self._moments.add(removed, -1)
        for example in removed:
            self._trials.pop(example.id, None)
            self._fit = None

    def erase(self, ids: Sequence[str]) -> None:
        """Unlearn the examples, and drop everything that was worked out from them."""
        self.unlearn(ids)
        self._index.forget_centre()

    def score(self, vector: Rounded, options: OptionSet) -> Scored:
        whitening, calibration = self._fitted()
        task, near = as_floats(vector), self._index.nearest(vector, NEIGHBOURS)
        features = features_of(task, options, near, self._moments, whitening)

        offered = belonging(near.answer_keys, options).any(axis=1) & ~near.ruled_out
        nearest = float(max(near.cosines[offered].max(initial=-1), (options.vectors @ task).max()))
        support = support_of(nearest, self._moments.count, whitening.mean_cosine, calibration)
        probabilities = probabilities_of(features, calibration, support)
        leading = np.argsort(-(features @ calibration.weights), kind="stable")[:CANDIDATES]
        return Scored(
            probabilities=probabilities.tolist(),
            similar=list(zip(near.ids[:_CITED], near.cosines.tolist(), strict=False)),
            examples=len(self._index),
            support=support,
            # Embedding a text alone or in a batch can round a number differently.
            knew_answer=bool((np.abs(near.vectors[:_CITED] - task).max(axis=1) < 3 / UNIT).any()),
            candidates={
                "keys": [options.keys[option][0] for option in leading],
                "features": features[leading].round(3).tolist(),
                "nearest": round(nearest, 4),
            },
        )

    def _fitted(self) -> tuple[Whitening, Calibration]:
        if self._fit is None or self._changes > min(_STALE_SHARE * len(self._index), _MOST_STALE):
            trials = [trial for _, trial in self._latest_trials().values()]
            self._fit, self._changes = (self._moments.whitening(), calibrate(trials)), 0
        return self._fit

    def _latest_trials(self) -> dict[str, tuple[int, Trial]]:
        return dict(sorted(self._trials.items(), key=lambda item: item[1][0])[-_TRIALS:])


def _trial_of(lesson: Lesson, candidates: dict[str, Any]) -> Trial:
    possible = np.array(candidates["keys"], np.int64) == lesson.labelled.answer_key
    if lesson.labelled.ruled_out or not possible.any():
        # All that the leading options can say of it is that the choice was wrong.
        possible = np.arange(len(possible)) > 0
    return Trial(np.array(candidates["features"]), possible, lesson.weight, candidates["nearest"])
