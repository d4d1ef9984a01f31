"""The decisions of a file, as arrays."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hitrate.domain.bins import BinQuery
from hitrate.domain.errors import OptionHint
from hitrate.domain.rows import Outcome, Series
from hitrate.files.import_models import BadRow

Floats = NDArray[np.float64]


class Kind(NamedTuple):
    """All that a report needs of a decision but its scores and time. Many decisions share one."""

    series: Series
    has_confidence: bool
    split: tuple[str | None, ...]
    """The values of the query's `row_splits`, with `None` for week and month."""
    outcome: Outcome
    outside_options: bool
    choice_label: str | None
    best_label: str | None
    classes: tuple[str | None, ...]
    """The label of each of its probabilities."""
    answer: int | None
    """The right one of the classes, where the outcome gives it away."""


class Arrays(NamedTuple):
    """A value for each decision, in no particular order. A score that a decision lacks is NaN."""

    line: NDArray[np.uint32]
    kind: NDArray[np.int32]
    """An index of `DecisionColumns.kinds`."""
    confidence: Floats
    separation: Floats
    decided_at: NDArray[np.int64]
    """In microseconds since 1970."""
    probabilities: Floats
    """Those of all decisions, end to end. Each has as many as its kind has classes."""


@dataclass(frozen=True, slots=True)
class DecisionColumns:
    """The valid decisions of a file with their outcomes, and what became of its other rows."""

    query: BinQuery
    kinds: list[Kind]
    arrays: Arrays
    has_separation: bool
    """Whether the file has a column for it."""
    positive: str | None
    bad_rows: list[BadRow]
    unscored: int
    """How many rows were skipped, since their score is named as missing."""
    ignored_columns: list[str]
    suggestion: list[str | OptionHint]
    """Where no column holds an outcome: a sentence with the flags that the headings suggest, if any."""


def class_counts(kinds: list[Kind], kind: NDArray[np.int32]) -> NDArray[np.int16]:
    """Return how many probabilities each decision has."""
    return np.array([len(each.classes) for each in kinds], np.int16)[kind]
