"""Tallies counted from the rows, to fill the stored ones and to check them."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, Double, case, cast, func, literal, select

from hitrate.domain.bins import BinQuery
from hitrate.domain.rows import HISTORICAL_SOURCES
from hitrate.domain.specs import Spec
from hitrate.domain.tallies import HALF_BITS, Cell, Tally, total
from hitrate.store.database import Transaction, is_postgres
from hitrate.store.selection import WEIGHT, bin_index, group_by_hashing, select_decisions
from hitrate.store.tables.decisions import decisions

_HALF = literal(float(1 << HALF_BITS), Double)
# A smaller error squares to no unit at all, and Postgres raises where the square underflows.
_NEGLIGIBLE = 1e-10


def recount_cells(tx: Transaction, series_ids: Collection[int], spec: Spec) -> dict[Cell, Tally]:
    """Return what the stored tallies of a spec should be."""
    parts: dict[Cell, list[Tally]] = defaultdict(list)
    for cell, tally in _count_groups(tx, series_ids, spec):
        parts[cell].append(tally)
    return {cell: total(tallies) for cell, tallies in parts.items()}


def _count_groups(tx: Transaction, series_ids: Collection[int], spec: Spec) -> Iterator[tuple[Cell, Tally]]:
    """Count the rows, and yield cells with their tallies. A cell may repeat."""
    error = decisions.c.confidence - case((decisions.c.outcome == "hit", 1), else_=0)
    squared = case((func.abs(error) < _NEGLIGIBLE, 0.0), else_=error * error)
    rows = select_decisions(
        tx,
        series_ids,
        BinQuery(),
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
    for row in tx.execute(groups).all():
        count, claimed, confidence_high, confidence_low, squared_high, squared_low = (
            int(number or 0) for number in row[:6]
        )
        series_id, index, excluded, weight, outcome, historical, outside = row[6:]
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
        yield Cell(series_id, spec.name, index, bool(excluded), weight), tally


def _halves(tx: Transaction, scaled: ColumnElement[Any]) -> list[ColumnElement[Any]]:
    def whole(value: ColumnElement[Any]) -> ColumnElement[Any]:
        # A cast truncates in SQLite and rounds in Postgres.
        return cast(func.floor(value) if is_postgres(tx) else value, BigInteger)

    return [whole(scaled), whole((scaled - whole(scaled)) * _HALF)]
