"""Which of a file's decisions a query covers, and which table each is in."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hitrate.audit.models import DecisionColumns, Kind
from hitrate.domain import limits
from hitrate.domain.bins import BinQuery
from hitrate.domain.errors import TooManyTables
from hitrate.domain.question import comparable
from hitrate.domain.rows import Scale
from hitrate.files.times import microseconds
from hitrate.reports.stats.bin_tables import TableKey, table_key

Rows = NDArray[np.uint32]
"""Indexes of the columns' arrays."""
_PERIODS = ("week", "month")
_DAYS_FROM_MONDAY_TO_EPOCH = 3


def rows_by_table(columns: DecisionColumns, score: Scale) -> dict[TableKey, Rows]:
    """Return the rows of each table. A decision that lacks `score` is binned by the score that it has."""
    query, arrays = columns.query, columns.arrays
    keys: dict[TableKey, int] = {}
    names = _choice_names(columns.kinds, query)
    of_kinds = [_key_of(kind, query, score, names) for kind in columns.kinds]
    codes = np.array([-1 if key is None else keys.setdefault(key, len(keys)) for key in of_kinds], np.int32)[
        arrays.kind
    ]
    covered = codes >= 0
    if query.since is not None:
        covered &= arrays.decided_at >= microseconds(query.since)
    if query.until is not None:
        covered &= arrays.decided_at < microseconds(query.until)
    rows, listed = np.arange(len(codes), dtype=np.uint32)[covered], list(keys)
    tables = {listed[code]: some for code, some in group_rows(rows, codes[covered])}
    for place, split in enumerate(query.row_splits):
        if split in _PERIODS:
            tables = {
                key._replace(split=(*key.split[:place], str(np.datetime64(start, unit)), *key.split[place + 1 :])): some
                for key, of_table in tables.items()
                for starts, unit in [_period_starts(arrays.decided_at[of_table], split)]
                for start, some in group_rows(of_table, starts)
            }
    if len(tables) > limits.TABLES:
        raise TooManyTables
    return tables


def group_rows(rows: Rows, codes: NDArray[Any]) -> Iterator[tuple[int, Rows]]:
    """Yield each distinct code with its rows."""
    if not len(rows):
        return
    # NumPy sorts small integers in linear time.
    order = (codes.astype(np.int16) if np.abs(codes).max() < 2**15 else codes).argsort(kind="stable")
    rows, codes = rows[order], codes[order]
    starts = np.flatnonzero(np.r_[True, codes[1:] != codes[:-1]])
    yield from zip(codes[starts].tolist(), np.split(rows, starts[1:]), strict=True)


def _key_of(kind: Kind, query: BinQuery, score: Scale, choice_names: dict[str, str]) -> TableKey | None:
    if not _is_covered(kind, query):
        return None
    series = kind.series._replace(scale="confidence") if score == "confidence" and kind.has_confidence else kind.series
    split = tuple(
        choice_names[comparable(value)] if name == "choice" and value is not None else value
        for name, value in zip(query.row_splits, kind.split, strict=True)
    )
    return table_key(series, split, query)


def _is_covered(kind: Kind, query: BinQuery) -> bool:
    series = kind.series
    wanted = ((query.category, series.category), (query.judge, series.judge), (query.version, series.version))
    return all(name in (None, value) for name, value in wanted)


def _choice_names(kinds: list[Kind], query: BinQuery) -> dict[str, str]:
    """Name each choice by the first of its spellings in alphabetical order."""
    labels = {kind.choice_label for kind in kinds if kind.choice_label and _is_covered(kind, query)}
    return {comparable(label): label for label in sorted(labels, reverse=True)}


def _period_starts(times: NDArray[np.int64], period: str) -> tuple[NDArray[np.int64], Any]:
    """Return the month of each time, or the Monday of its week, as a count from 1970 and NumPy's unit of it."""
    unit = "M" if period == "month" else "D"
    counts = times.view("M8[us]").astype(f"M8[{unit}]").view(np.int64)
    return counts if period == "month" else counts - (counts + _DAYS_FROM_MONDAY_TO_EPOCH) % 7, unit
