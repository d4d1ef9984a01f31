"""Every score and label that a query covers, read into compact arrays.

The database packs the scores of each group of rows into one value. Python then handles groups and
never rows, which is many times faster and leaves the interpreter to the threads that take writes.
"""

import struct
from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import reduce
from operator import add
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

from hitrate.domain import limits
from hitrate.domain.array_tallies import tally_array
from hitrate.domain.bins import BinQuery
from hitrate.domain.errors import TooManyTables
from hitrate.domain.filters import Moment
from hitrate.domain.rows import HISTORICAL_SOURCES, Outcome, Series
from hitrate.domain.spans import Span
from hitrate.domain.specs import Spec
from hitrate.domain.tallies import Cell, Tally
from hitrate.reports.models.calibration import MOST_LABELS
from hitrate.store.bulk import in_values
from hitrate.store.database import Transaction, is_postgres
from hitrate.store.decisions import last_seq
from hitrate.store.selection import WEIGHT, group_by_hashing, select_decisions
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
# What else must be known of a row, as bits of one key, since each further key slows the grouping.
_HISTORICAL, _OUTSIDE_OPTIONS, _NO_CONFIDENCE, _EXCLUDED, _HAS_STANCE = 1, 2, 4, 8, 16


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

    With `latest_after`, only those that were made after that moment. With `tally_for`, the same pass also
    counts all the decisions that `query` covers into that spec's bins.
    """

    def __init__(
        self,
        tx: Transaction,
        series: Mapping[int, Series],
        query: BinQuery,
        after_seq: int,
        key_of: Callable[[int, Split], Key],
        latest_after: Moment | None = None,
        tally_for: Spec | None = None,
    ) -> None:
        self.rows: dict[Key, Rows] = defaultdict(Rows)
        self.series_with_stances: set[int] = set()
        self._series, self._key_of, self._spec = series, key_of, tally_for
        self._codes: dict[str, int] = {}
        self._labels: dict[int, set[str | None]] = defaultdict(set)
        self._free_text: set[int] = set()
        self._sums: dict[tuple[int, Split, bool, float], NDArray[np.int64]] = {}
        group_by_hashing(tx)
        if is_postgres(tx):
            # With the default, the groups of a split go to disk. The largest step bounds what they can take.
            tx.exec_driver_sql("SET LOCAL work_mem = '64MB'")
        else:
            sqlite: Any = tx.connection.driver_connection
            sqlite.create_function("double_bits", 1, _double_bits, deterministic=True)
        traits = _traits(after_seq, for_tallies=tally_for is not None)
        if latest_after is None:
            for spans in _steps(0 if tally_for else after_seq, last_seq(tx) if series else 0):
                self._read(
                    tx, union_all(*(_groups(tx, series, query, self._free_text, traits, span) for span in spans))
                )
        else:
            # They are few enough for one step, and their seqs may lie anywhere.
            latest = [*within(latest_after), decisions.c.seq + 0 > after_seq]
            self._read(tx, _groups(tx, series, query, self._free_text, traits, None, *latest))
        self.spellings = list(self._codes)

    def label_pairs(self, rows: Rows) -> NDArray[np.int32]:
        """Return rows of (choice, answer, count) that index `spellings`, with −1 for an unknown answer."""
        pairs = np.frombuffer(rows.pairs, np.int32).reshape(-1, 3)
        return pairs[:0] if rows.series_ids & self._free_text else pairs

    def tallies(self) -> Iterator[tuple[Cell, Split, Tally]]:
        """Yield what `recount` would for the spec `tally_for`, except that only rows up to `after_seq` are excluded."""
        assert self._spec is not None
        for (series_id, split, excluded, weight), sums in self._sums.items():
            for index, fields in enumerate(sums.tolist()):
                if any(fields):
                    yield Cell(series_id, self._spec.name, index, excluded, weight), split, Tally(*fields)

    def _read(self, tx: Transaction, groups: Executable) -> None:
        # Groups that differ only in their labels are unpacked together.
        pieces: dict[tuple[int, Split, Outcome, float, int], list[tuple[Any, Any]]] = defaultdict(list)
        tables: dict[tuple[int, Split], Rows] = {}
        found = tx.execute(groups).all()
        for count, scores, confidences, series_id, outcome, weight, traits, choice, answer, *rest in found:
            split = tuple(rest)
            if (rows := tables.get((series_id, split))) is None:
                rows = tables[series_id, split] = self.rows[self._key_of(series_id, split)]
                if len(self.rows) > limits.TABLES:
                    raise TooManyTables
            pieces[series_id, split, outcome, weight, traits].append((scores, confidences))
            if not traits & _EXCLUDED:
                rows.series_ids.add(series_id)
                if outcome in ("hit", "miss") and choice is not None and series_id not in self._free_text:
                    self._count_pair(rows, series_id, choice, answer, count)
                    rows.pair_weights.append(weight)
        for (series_id, split, outcome, weight, traits), packed in pieces.items():
            if traits & _HAS_STANCE:
                self.series_with_stances.add(series_id)
            values = _unpack([scores for scores, _ in packed])
            apart = [confidences for _, confidences in packed if confidences is not None]
            claims = _unpack(apart) if apart else None
            if not (excluded := bool(traits & _EXCLUDED)):
                rows = tables[series_id, split]
                rows.scores[outcome, weight].extend(values)
                if claims is not None and outcome in ("hit", "miss"):
                    rows.confidences[outcome, weight].extend(claims)
            if self._spec is not None:
                sums = tally_array(
                    self._spec,
                    outcome,
                    values,
                    values if self._series[series_id].scale == "confidence" else claims,
                    historical=bool(traits & _HISTORICAL),
                    outside_options=bool(traits & _OUTSIDE_OPTIONS),
                )
                cell = (series_id, split, excluded, weight)
                self._sums[cell] = sums + self._sums.get(cell, 0)

    def _count_pair(self, rows: Rows, series_id: int, choice: str, answer: str | None, count: int) -> None:
        codes, labels = self._codes, self._labels[series_id]
        labels.update((choice, answer or choice))
        if len(labels) > MOST_LABELS:
            self._free_text.add(series_id)
        choice_code = codes.setdefault(choice, len(codes))
        rows.pairs.extend((choice_code, -1 if answer is None else codes.setdefault(answer, len(codes)), count))


def _traits(after_seq: int, *, for_tallies: bool) -> ColumnElement[Any]:
    row = decisions.c
    of_tallies = {
        _HISTORICAL: row.source.in_(HISTORICAL_SOURCES),
        _OUTSIDE_OPTIONS: row.outside_options,
        # Keeping these rows apart leaves a group's packed confidences in step with its scores.
        _NO_CONFIDENCE: row.confidence.is_(None),
        _EXCLUDED: row.seq <= after_seq,
    }
    conditions = {_HAS_STANCE: row.stance.is_not(None), **(of_tallies if for_tallies else {})}
    bits: list[ColumnElement[Any]] = [case((holds, bit), else_=0) for bit, holds in conditions.items()]
    return reduce(add, bits)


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
    traits: ColumnElement[Any],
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
        WEIGHT.label("weight"),
        traits.label("traits"),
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
