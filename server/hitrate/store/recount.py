"""Tallies counted from the rows, for the questions that the stored ones cannot answer, and to check them."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, Double, case, cast, func, literal, select

from hitrate.domain.bins import BinQuery
from hitrate.domain.errors import TooManyTables
from hitrate.domain.rows import HISTORICAL_SOURCES
from hitrate.domain.specs import Spec
from hitrate.domain.tallies import HALF_BITS, Cell, Tally, total
from hitrate.store.database import Transaction, is_postgres
from hitrate.store.selection import WEIGHT, bin_index, group_by_hashing, select_decisions
from hitrate.store.tables.decisions import decisions

_HALF = literal(float(1 << HALF_BITS), Double)
# A smaller error squares to no unit at all, and Postgres raises where the square underflows.
_NEGLIGIBLE = 1e-10
# A split by something unique to each row must be refused before it fills the memory.
_MOST_SPLIT_GROUPS = 500_000


def recount(
    tx: Transaction, series_ids: Collection[int], spec: Spec, query: BinQuery
) -> Iterator[tuple[Cell, tuple[str | None, ...], Tally]]:
    """Count the rows, and yield a cell, the values of the query's row splits, and a tally. A cell may repeat."""
    error = decisions.c.confidence - case((decisions.c.outcome == "hit", 1), else_=0)
    squared = case((func.abs(error) < _NEGLIGIBLE, 0.0), else_=error * error)
    rows = select_decisions(
        tx,
        series_ids,
        query,
        (decisions.c.confidence * _HALF).label("confidence"),
        (squared * _HALF).label("squared"),
        decisions.c.series_id,
        bin_index(spec).label("bin"),
        (decisions.c.seq <= spec.after_seq).label("excluded"),
        WEIGHT.label("weight"),
        decisions.c.outcome,
        decisions.c.source.in_(HISTORICAL_SOURCES).label("historical"),
        decisions.c.outside_options,
    ).subquery()
    confidence, squared_error, *keys = rows.c
    sums = [func.sum(half) for value in (confidence, squared_error) for half in _halves(tx, value)]
    groups = select(func.count(), func.count(confidence), *sums, *keys).group_by(*keys)
    group_by_hashing(tx)
    found = tx.execute(groups.limit(_MOST_SPLIT_GROUPS + 1) if query.row_splits else groups).all()
    if query.row_splits and len(found) > _MOST_SPLIT_GROUPS:
        raise TooManyTables
    for row in found:
        count, claimed, confidence_high, confidence_low, squared_high, squared_low = (
            int(number or 0) for number in row[:6]
        )
        series_id, index, excluded, weight, outcome, historical, outside, *split = row[6:]
        if outcome in ("hit", "miss"):
            hit = outcome == "hit"
            tally = Tally(
                n=count,
                hits=count * hit,
                historical=count * historical,
                outside_options=count * outside,
                claimed=claimed,
                claimed_hits=claimed * hit,
                confidence_high=confidence_high,
                confidence_low=confidence_low,
                squared_error_high=squared_high,
                squared_error_low=squared_low,
            )
        else:
            tally = Tally(**{outcome: count})
        yield Cell(series_id, spec.name, index, bool(excluded), weight), tuple(split), tally


def recount_cells(tx: Transaction, series_ids: Collection[int], spec: Spec) -> dict[Cell, Tally]:
    """Return what the stored tallies of a spec should be."""
    parts: dict[Cell, list[Tally]] = defaultdict(list)
    for cell, _, tally in recount(tx, series_ids, spec, BinQuery()):
        parts[cell].append(tally)
    return {cell: total(tallies) for cell, tallies in parts.items()}


def _halves(tx: Transaction, scaled: ColumnElement[Any]) -> list[ColumnElement[Any]]:
    def whole(value: ColumnElement[Any]) -> ColumnElement[Any]:
        # A cast truncates in SQLite and rounds in Postgres.
        return cast(func.floor(value) if is_postgres(tx) else value, BigInteger)

    return [whole(scaled), whole((scaled - whole(scaled)) * _HALF)]
