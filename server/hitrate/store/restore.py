"""Putting an archive's rows into an empty project."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import Any

from pydantic import BaseModel, create_model
from sqlalchemy import JSON, Column, Table, insert

from hitrate.domain.bins import BinQuery
from hitrate.domain.errors import Invalid
from hitrate.domain.exporting import ArchivedRow
from hitrate.domain.fields import Request, Text, Time, parse
from hitrate.domain.tallies import Cell, Tally, total
from hitrate.store.archive import ARCHIVED, kept_columns, rows_of, seq_columns
from hitrate.store.bulk import insert_rows
from hitrate.store.database import Store, Transaction, is_postgres
from hitrate.store.decisions import last_seq
from hitrate.store.recount import recount
from hitrate.store.specs import read_specs
from hitrate.store.tables import metadata
from hitrate.store.tables.base import UtcTime
from hitrate.store.tables.decisions import decisions
from hitrate.store.tables.tallies import series
from hitrate.store.tallies import mark_changes, set_repairs, wait_for_writers


def is_empty(tx: Transaction, project: str) -> bool:
    tables = (metadata.tables[name] for name in ARCHIVED)
    return not any(tx.execute(rows_of(table, project).limit(1)).first() for table in tables if "project" in table.c)


@contextmanager
def reserving(store: Store, count: int) -> Iterator[tuple[Transaction, int]]:
    """A writing transaction, and a seq after which the next `count` are its own."""
    with store.writing() as tx:
        if not is_postgres(tx):
            yield tx, last_seq(tx)
            return
        # Writers wait only for this first transaction.
        wait_for_writers(tx)
        jump = f"SELECT setval('decisions_seq_seq', nextval('decisions_seq_seq') + {count:d})"
        after_seq = tx.exec_driver_sql(jump).scalar_one() - count - 1
    with store.writing() as tx:
        yield tx, after_seq


def has_decisions_after(tx: Transaction, project: str, seq: int) -> bool:
    """No writer can change the answer before this transaction ends."""
    wait_for_writers(tx)
    return tx.execute(rows_of(decisions, project).where(decisions.c.seq > seq).limit(1)).first() is not None


def insert_project(tx: Transaction, project: str, rows: Iterable[ArchivedRow], after_seq: int) -> Counter[str]:
    """How many rows went into each table."""
    counts: Counter[str] = Counter()
    series_ids: dict[int, int] = {}
    for name, group in groupby(rows, attrgetter("table")):
        if name not in ARCHIVED:
            raise Invalid(f"The export has a table {name!r} that this hitrate does not know. Upgrade hitrate.")
        table = metadata.tables[name]
        placed = _placed(table, group, project, after_seq, series_ids, counts)
        if table is series:
            for values in placed:
                old = values.pop("id")
                series_ids[old] = tx.execute(insert(series).values(values).returning(series.c.id)).scalar_one()
        else:
            kept = {"project", "tallied", *_model(table).model_fields}
            names = tuple(column.name for column in table.c if column.name in kept)
            insert_rows(tx, table, names, ([values[key] for key in names] for values in placed))
    _count_tallies(tx, project, list(series_ids.values()))
    mark_changes(tx, [(series_id, 0) for series_id in series_ids.values()])
    return counts


def _placed(
    table: Table,
    rows: Iterable[ArchivedRow],
    project: str,
    after_seq: int,
    series_ids: dict[int, int],
    counts: Counter[str],
) -> Iterator[dict[str, Any]]:
    model, seqs = _model(table), seq_columns(table)
    for row in rows:
        counts[table.name] += 1
        try:
            values = vars(parse(model, row.values))
        except Invalid as error:
            raise Invalid(f"Row {counts[table.name]:,} of the export's {table.name} does not fit: {error}") from None
        if "project" in table.c:
            values["project"] = project
        if "tallied" in table.c:
            values["tallied"] = True
        for key in seqs:
            # A mark before the first decision stays where it is.
            values[key] = values[key] and values[key] + after_seq
        if values.get("series_id") is not None:
            values["series_id"] = series_ids[values["series_id"]]
        yield values


@cache
def _model(table: Table) -> type[BaseModel]:
    fields: dict[str, Any] = {
        column.name: (_type_of(column) | None, None) if column.nullable else (_type_of(column), ...)
        for column in kept_columns(table)
    }
    return create_model(table.name, __base__=Request, **fields)


def _type_of(column: Column[Any]) -> Any:
    if isinstance(column.type, UtcTime):
        return Time
    if isinstance(column.type, JSON):
        return Any
    return Text if column.type.python_type is str else column.type.python_type


def _count_tallies(tx: Transaction, project: str, series_ids: list[int]) -> None:
    for spec in read_specs(tx, project).values():
        parts: dict[Cell, list[Tally]] = defaultdict(list)
        for cell, _, tally in recount(tx, series_ids, spec, BinQuery()):
            parts[cell].append(tally)
        set_repairs(tx, series_ids, spec.name, {cell: total(tallies) for cell, tallies in parts.items()})
