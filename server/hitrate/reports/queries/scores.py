"""Every score and label that a query covers, read into compact arrays."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from hitrate.domain import limits
from hitrate.domain.bins import BinQuery
from hitrate.domain.errors import TooManyTables
from hitrate.domain.filters import Moment
from hitrate.domain.rows import Outcome, Series
from hitrate.reports.models.calibration import MOST_LABELS
from hitrate.reports.queries.packed_groups import Group, read_groups
from hitrate.reports.stats.split_tallies import Split, SplitTallies
from hitrate.store.database import Transaction

Key = TypeVar("Key", bound=Hashable)


class Column:
    """Numbers that arrive in pieces."""

    def __init__(self) -> None:
        self._bytes = bytearray()

    def extend(self, values: NDArray[np.float64]) -> None:
        self._bytes += values.data

    def sorted(self) -> NDArray[np.float64]:
        values = np.frombuffer(self._bytes, np.float64)
        values.sort()
        return values


@dataclass(slots=True)
class Rows:
    """The decisions of one table."""

    scores: dict[tuple[Outcome, float], Column] = field(default_factory=lambda: defaultdict(Column))
    """By outcome and weight."""
    confidences: dict[tuple[Outcome, float], Column] = field(default_factory=lambda: defaultdict(Column))
    """Only where the score is the separation."""
    pairs: "array[int]" = field(default_factory=lambda: array("i"))
    """Runs of (choice, answer, count)."""
    pair_weights: "array[float]" = field(default_factory=lambda: array("d"))
    series_ids: set[int] = field(default_factory=set)


def sorted_by_weight(
    columns: Mapping[tuple[Outcome, float], Column], outcome: Outcome
) -> dict[float, NDArray[np.float64]]:
    return {weight: column.sorted() for (found, weight), column in columns.items() if found == outcome}


class Scan(Generic[Key]):
    """The decisions after `after_seq` that `query` covers, gathered by the key that `key_of` gives them.

    With `latest_after`, only those that were made after that moment. With `counts`, the same pass also
    adds to it all the decisions that `query` covers, and those up to `after_seq` as excluded. Without `with_labels`
    there are no label pairs, and the pass is quicker.
    """

    def __init__(
        self,
        tx: Transaction,
        series: Mapping[int, Series],
        query: BinQuery,
        after_seq: int,
        key_of: Callable[[int, Split], Key],
        latest_after: Moment | None = None,
        counts: SplitTallies | None = None,
        *,
        with_labels: bool = True,
    ) -> None:
        self.rows: dict[Key, Rows] = defaultdict(Rows)
        self.series_with_stances: set[int] = set()
        self._series, self._key_of = series, key_of
        self._codes: dict[str, int] = {}
        self._labels: dict[int, set[str | None]] = defaultdict(set)
        self._free_text: set[int] = set()
        for groups in read_groups(
            tx,
            series,
            query,
            after_seq,
            for_tallies=counts is not None,
            # Grouping by free text would make a group of every row.
            unlabelled=self._free_text if with_labels else series.keys(),
            latest_after=latest_after,
        ):
            for group in groups:
                self._keep(group)
            if counts is not None:
                counts.add(group.alike for group in groups)
        self.spellings = list(self._codes)

    def label_pairs(self, rows: Rows) -> NDArray[np.int32]:
        """Return rows of (choice, answer, count) that index `spellings`, with −1 for an unknown answer."""
        pairs = np.frombuffer(rows.pairs, np.int32).reshape(-1, 3)
        return pairs[:0] if rows.series_ids & self._free_text else pairs

    def _keep(self, group: Group) -> None:
        alike = group.alike
        series_id, outcome, weight = alike.series_id, alike.outcome, alike.weight
        rows = self.rows[self._key_of(series_id, alike.split)]
        if len(self.rows) > limits.TABLES:
            raise TooManyTables
        if group.has_stance:
            self.series_with_stances.add(series_id)
        if alike.excluded:
            return
        rows.series_ids.add(series_id)
        rows.scores[outcome, weight].extend(alike.scores)
        if outcome not in ("hit", "miss"):
            return
        if alike.confidences is not None and self._series[series_id].scale == "separation":
            rows.confidences[outcome, weight].extend(alike.confidences)
        for choice, answer, count in group.labels:
            if choice is not None and series_id not in self._free_text:
                self._count_pair(rows, series_id, choice, answer, count)
                rows.pair_weights.append(weight)

    def _count_pair(self, rows: Rows, series_id: int, choice: str, answer: str | None, count: int) -> None:
        codes, labels = self._codes, self._labels[series_id]
        labels.update((choice, answer or choice))
        if len(labels) > MOST_LABELS:
            self._free_text.add(series_id)
        choice_code = codes.setdefault(choice, len(codes))
        rows.pairs.extend((choice_code, -1 if answer is None else codes.setdefault(answer, len(codes)), count))
