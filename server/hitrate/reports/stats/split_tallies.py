"""The tallies of each series and split, and the scores of its waiting decisions, added up from arrays."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hitrate.domain.array_tallies import bins_of, halves_of, tally_places
from hitrate.domain.rows import NO_OUTCOME, Outcome
from hitrate.domain.specs import Spec
from hitrate.domain.tallies import HALF_BITS, UNIT, Cell, Tally
from hitrate.reports.models.waiting import SCORE_STEPS, WaitingScores
from hitrate.reports.stats.ranking import Scores

Split = tuple[str | None, ...]
Integers = NDArray[np.int64]

# Each group has a row of sums for every bin while it is counted, whether or not it fills the bin.
GROUPS_AT_ONCE = 256
# Temporary arrays of this size stay in the processor's cache.
_SCORES_AT_ONCE = 16_000
# A score of 1 has a step of its own.
_STEP_COUNT = SCORE_STEPS + 1


class Alike(NamedTuple):
    """The scores of some decisions that are the same in all else that a tally counts."""

    series_id: int
    split: Split
    excluded: bool
    weight: float
    outcome: Outcome
    historical: bool
    outside_options: bool
    scores: Scores
    confidences: Scores | None
    """In the order of `scores`, or `None` if the decisions have none."""


class SplitTallies:
    """Counts decisions into a spec's bins. With `with_waiting`, it also sums the scores of those with no outcome.

    It keeps only the bins that hold a decision, and counts many groups in one call, since a split may make
    nearly as many groups as there are rows.
    """

    def __init__(self, spec: Spec, *, with_waiting: bool) -> None:
        self._spec, self._bins, self._with_waiting = spec, len(spec.edges) - 1, with_waiting
        self._cell_numbers: dict[tuple[int, Split, bool, float], int] = {}
        self._split_numbers: dict[tuple[int, Split], int] = {}
        self._tallies, self._waiting = _SumsByKey(len(Tally._fields)), _SumsByKey(3)

    def __len__(self) -> int:
        """Return how many tallies there are."""
        return len(self._tallies.keys)

    def add(self, groups: Iterable[Alike]) -> None:
        kinds: dict[tuple[Outcome, bool, bool, bool], list[Alike]] = defaultdict(list)
        waiting = []
        for group in groups:
            kinds[group.outcome, group.historical, group.outside_options, group.confidences is None].append(group)
            if self._with_waiting and group.outcome in NO_OUTCOME and not group.excluded:
                waiting.append(group)
        self._tallies.add(self._count(batch) for kind in kinds.values() for batch in _batches(kind))
        if waiting:
            self._waiting.add([self._place_waiting(waiting)])

    def tallies(self) -> Iterator[tuple[Cell, Split, Tally]]:
        cells = list(self._cell_numbers)
        for key, fields in self._tallies.items():
            number, index = divmod(key, self._bins)
            series_id, split, excluded, weight = cells[number]
            yield Cell(series_id, self._spec.name, index, excluded, weight), split, Tally(*fields)

    def waiting(self) -> Iterator[WaitingScores]:
        """Yield what `read_waiting_scores` would."""
        splits = list(self._split_numbers)
        for key, (count, high, low) in self._waiting.items():
            number, index = divmod(key // _STEP_COUNT, self._bins)
            series_id, split = splits[number]
            yield WaitingScores(series_id, index, split, ((high << HALF_BITS) + low) / (count * UNIT), count)

    def _count(self, groups: Sequence[Alike]) -> tuple[Integers, Integers]:
        """Return the keys and tallies of the bins that groups of one kind fill."""
        known, bins, first = self._cell_numbers, self._bins, groups[0]
        cells = [(group.series_id, group.split, group.excluded, group.weight) for group in groups]
        numbers = np.array([known.setdefault(cell, len(known)) for cell in cells])
        claims = [group.confidences for group in groups if group.confidences is not None]
        places = bins_of(self._spec, np.concatenate([group.scores for group in groups]))
        places += np.repeat(np.arange(len(groups)) * bins, [len(group.scores) for group in groups])
        sums = tally_places(
            places,
            len(groups) * bins,
            first.outcome,
            np.concatenate(claims) if claims else None,
            historical=first.historical,
            outside_options=first.outside_options,
        )
        filled = np.flatnonzero(sums.any(axis=1))
        return numbers[filled // bins] * bins + filled % bins, sums[filled]

    def _place_waiting(self, groups: Sequence[Alike]) -> tuple[Integers, Integers]:
        """Return each decision's key, and a row of 1 and the halves of its score."""
        known = self._split_numbers
        numbers = [known.setdefault((group.series_id, group.split), len(known)) for group in groups]
        scores = np.concatenate([group.scores for group in groups])
        bins = np.repeat(numbers, [len(group.scores) for group in groups]) * self._bins + bins_of(self._spec, scores)
        keys = bins * _STEP_COUNT + (scores * SCORE_STEPS).astype(np.int64)
        return keys, np.column_stack([np.ones_like(keys), *halves_of(scores)])


def _batches(groups: Iterable[Alike]) -> Iterator[list[Alike]]:
    batch: list[Alike] = []
    scores = 0
    for group in groups:
        if len(batch) == GROUPS_AT_ONCE or scores >= _SCORES_AT_ONCE:
            yield batch
            batch, scores = [], 0
        batch.append(group)
        scores += len(group.scores)
    yield batch


class _SumsByKey:
    """A row of integer sums for each key that has been added."""

    def __init__(self, columns: int) -> None:
        self.keys: Integers = np.empty(0, np.int64)
        self._sums: Integers = np.empty((0, columns), np.int64)

    def add(self, parts: Iterable[tuple[Integers, Integers]]) -> None:
        """Add pairs of some keys and a row for each."""
        keys, rows = map(np.concatenate, zip((self.keys, self._sums), *parts, strict=True))
        order = keys.argsort()
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        self.keys, self._sums = keys[order[starts]], np.add.reduceat(rows[order], starts)

    def items(self) -> Iterator[tuple[int, list[int]]]:
        return zip(self.keys.tolist(), self._sums.tolist(), strict=True)
