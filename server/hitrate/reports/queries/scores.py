"""Every score and label that a query covers, read into compact arrays.

The database packs the scores of each group of rows into one value. Python then handles groups and
never rows, which is many times faster and leaves the interpreter to the threads that take writes.
"""

import struct
from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Executable,
    LargeBinary,
    Select,
    case,
    cast,
    func,
    literal,
    null,
    or_,
    select,
    union_all,
)

from hitrate.domain.bins import BinQuery
from hitrate.domain.filters import Moment
from hitrate.domain.rows import Outcome, Series
from hitrate.domain.spans import Span
from hitrate.reports.models.calibration import MOST_LABELS
from hitrate.store.bulk import in_values
from hitrate.store.database import Transaction, is_postgres
from hitrate.store.decisions import last_seq
from hitrate.store.selection import group_by_hashing, select_decisions
from hitrate.store.tables.decisions import decisions
from hitrate.store.time_order import within

Key = TypeVar("Key", bound=Hashable)
Split = tuple[str | None, ...]

# Steps start small, so that free text is found out before it makes a group of every row.
FIRST_STEP, LARGEST_STEP = 32_000, 512_000
# Postgres before 16 cannot share one string_agg among its workers, but it can hand each a query of a UNION.
_PARTS = 4
# A double from 2⁻¹⁰ to 1 is a whole number of 2⁻⁶².
_SCALE, _SMALLEST_SCALED = 2.0**62, 2.0**-10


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

    scores: dict[Outcome, Column] = field(default_factory=lambda: defaultdict(Column))
    confidences: dict[Outcome, Column] = field(default_factory=lambda: defaultdict(Column))
    """Only where the score is the separation."""
    pairs: "array[int]" = field(default_factory=lambda: array("i"))
    """Runs of (choice, answer, count)."""
    series_ids: set[int] = field(default_factory=set)


class Scan(Generic[Key]):
    """The decisions after `after_seq` that `query` covers, gathered by the key that `key_of` gives them.

    With `latest_after`, only those that were made after that moment.
    """

    def __init__(
        self,
        tx: Transaction,
        series: Mapping[int, Series],
        query: BinQuery,
        after_seq: int,
        key_of: Callable[[int, Split], Key],
        latest_after: Moment | None = None,
    ) -> None:
        self.rows: dict[Key, Rows] = defaultdict(Rows)
        self._codes: dict[str, int] = {}
        self._labels: dict[int, set[str | None]] = defaultdict(set)
        self._free_text: set[int] = set()
        group_by_hashing(tx)
        if not is_postgres(tx):
            sqlite: Any = tx.connection.driver_connection
            sqlite.create_function("double_bits", 1, _double_bits, deterministic=True)
        if latest_after is None:
            for spans in _steps(after_seq, last_seq(tx) if series else 0):
                parts = (_groups(tx, series, query, self._free_text, span) for span in spans)
                self._read(tx, union_all(*parts), key_of)
        else:
            # They are few enough for one step, and their seqs may lie anywhere.
            latest = [*within(latest_after), decisions.c.seq + 0 > after_seq]
            self._read(tx, _groups(tx, series, query, self._free_text, None, *latest), key_of)
        self.spellings = list(self._codes)

    def label_pairs(self, rows: Rows) -> NDArray[np.int32]:
        """Return rows of (choice, answer, count) that index `spellings`, with −1 for an unknown answer."""
        pairs = np.frombuffer(rows.pairs, np.int32).reshape(-1, 3)
        return pairs[:0] if rows.series_ids & self._free_text else pairs

    def _read(self, tx: Transaction, groups: Executable, key_of: Callable[[int, Split], Key]) -> None:
        pieces: dict[Column, list[Any]] = defaultdict(list)
        tables: dict[tuple[int | str | None, ...], Rows] = {}
        for count, scores, confidences, series_id, outcome, choice, answer, *split in tx.execute(groups):
            if (rows := tables.get((series_id, *split))) is None:
                rows = tables[series_id, *split] = self.rows[key_of(series_id, tuple(split))]
                rows.series_ids.add(series_id)
            pieces[rows.scores[outcome]].append(scores)
            if outcome in ("hit", "miss"):
                if confidences is not None:
                    pieces[rows.confidences[outcome]].append(confidences)
                if choice is not None and series_id not in self._free_text:
                    self._count_pair(rows, series_id, choice, answer, count)
        for column, packed in pieces.items():
            column.extend(_unpack(packed))

    def _count_pair(self, rows: Rows, series_id: int, choice: str, answer: str | None, count: int) -> None:
        codes, labels = self._codes, self._labels[series_id]
        labels.update((choice, answer or choice))
        if len(labels) > MOST_LABELS:
            self._free_text.add(series_id)
        choice_code = codes.setdefault(choice, len(codes))
        rows.pairs.extend((choice_code, -1 if answer is None else codes.setdefault(answer, len(codes)), count))


def _steps(start: int, last: int) -> Iterator[list[Span]]:
    """Split the seqs after `start` into growing steps, each of several spans."""
    step = FIRST_STEP
    while start < last:
        size = -(-min(step, last - start) // _PARTS)
        yield [(first, first + size - 1) for first in range(start + 1, start + 1 + size * _PARTS, size)]
        start, step = start + size * _PARTS, min(4 * step, LARGEST_STEP)


def _groups(
    tx: Transaction,
    series: Mapping[int, Series],
    query: BinQuery,
    free_text: set[int],
    span: Span | None,
    *conditions: ColumnElement[bool],
) -> Select[*tuple[Any, ...]]:
    labels: list[ColumnElement[Any]] = [decisions.c.choice_label, decisions.c.best_label]
    if free_text:
        # Grouping by free text would make a group of every row.
        unwanted = in_values(tx, decisions.c.series_id, free_text)
        labels = [case((unwanted, null()), else_=label) for label in labels]
    rows = select_decisions(
        tx,
        series.keys(),
        query,
        decisions.c.score,
        case((decisions.c.separation.is_not(None), decisions.c.confidence)).label("confidence"),
        decisions.c.series_id,
        decisions.c.outcome,
        labels[0].label("choice"),
        labels[1].label("answer"),
        span=span,
    ).where(*conditions)
    score, confidence, *keys = rows.subquery().c
    separations = any(name.scale == "separation" for name in series.values())
    confidences = _pack(tx, confidence) if separations else null()
    return select(func.count(), _pack(tx, score), confidences, *keys).group_by(*keys)


def _pack(tx: Transaction, value: ColumnElement[Any]) -> ColumnElement[Any]:
    """Pack a group's values into one, exactly and without its NULLs."""
    if is_postgres(tx):
        return func.string_agg(func.float8send(value), literal(b"", LargeBinary), type_=LargeBinary)
    # SQLite can pack only text, and writes a double with 15 digits. So it sends integers.
    scaled = or_(value >= _SMALLEST_SCALED, value == 0)
    whole = case((scaled, cast(value * _SCALE, BigInteger)), (value > 0, -func.double_bits(value)))
    return func.group_concat(whole)


def _unpack(pieces: list[Any]) -> NDArray[np.float64]:
    if isinstance(pieces[0], bytes):
        # Adding 0 turns −0 into 0, as SQLite does.
        return np.frombuffer(b"".join(pieces), ">f8").astype(np.float64) + 0.0
    wholes = np.fromstring(",".join(pieces), np.int64, sep=",")
    return np.where(wholes >= 0, wholes / _SCALE, (-wholes).view(np.float64))


def _double_bits(value: float) -> int:
    return int.from_bytes(struct.pack(">d", value))
