"""Many rows in one statement, in each database's fastest way.

These go to the driver, since SQLAlchemy's work for each row would cost more than the database's.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache, lru_cache
from itertools import chain, islice
from operator import attrgetter
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    BindParameter,
    ColumnElement,
    Dialect,
    Select,
    Table,
    Text,
    any_,
    cast,
    func,
    literal,
    select,
)
from sqlalchemy.dialects import postgresql

from hitrate.store.database import Transaction, is_postgres
from hitrate.store.engines import dump_json
from hitrate.store.tables.base import UtcTime

Values = Sequence[Any]
_MANY_ROWS = 100
_SQLITE_ROWS = 1_000
_HELD = "held statements"


def in_values(
    tx: Transaction, column: ColumnElement[Any], values: Collection[str] | Collection[int]
) -> ColumnElement[bool]:
    """Return the condition `column IN values`, which takes one parameter however many values there are."""
    if len(values) == 1:  # The usual case, in which building the subquery would cost more than the whole statement.
        return column == next(iter(values))
    return column.in_(_elements(is_postgres(tx), column, literal(dump_json(list(values)), Text)))


def in_parameter(postgres: bool, column: ColumnElement[Any], json_array: BindParameter[str]) -> ColumnElement[bool]:
    """Return the condition that `column`, which begins an index, is in a JSON array that is bound later.

    The statement can then be built once. That matters on a busy path, since building one costs more than running it.
    """
    elements = _elements(postgres, column, json_array)
    # Postgres plans IN as a join. For a project that its statistics don't know yet, it would read the whole index.
    return column == any_(func.array(elements.scalar_subquery())) if postgres else column.in_(elements)


def _elements(postgres: bool, column: ColumnElement[Any], json_array: BindParameter[str]) -> Select[Any]:
    if not postgres:
        return select(func.json_each(json_array).table_valued("value").c.value)
    value = func.json_array_elements_text(cast(json_array, JSON)).table_valued("value").c.value
    return select(cast(value, BigInteger) if column.type.python_type is int else value)


def fetch_rows(tx: Transaction, query: Select[*tuple[Any, ...]], values: Mapping[str, str | int]) -> Sequence[Values]:
    """Return the rows of a query that was built once. It may bind no times or lists, and select no JSON."""
    if not is_postgres(tx):
        return tx.execute(query, values).all()
    statement, constants = _compiled(query, tx.dialect)
    cursor: Any = tx.connection.cursor()
    rows: list[Values] = cursor.execute(statement, {**constants, **values}, binary=True).fetchall()
    return rows


@lru_cache(64)
def _compiled(query: Select[*tuple[Any, ...]], dialect: Dialect) -> tuple[str, dict[str, Any]]:
    compiled = query.compile(dialect=dialect)
    return str(compiled), dict(compiled.params)


@contextmanager
def one_round_trip(tx: Transaction) -> Iterator[None]:
    """Send the writes that this module makes meanwhile in one statement, at the end.

    A round trip costs more than a few rows do. None of the writes may depend on another, or change the same row.
    """
    held: list[tuple[str, str]] = []
    tx.info[_HELD] = held
    try:
        yield
    finally:
        # A connection that was lost has no info left.
        if not tx.invalidated:
            del tx.info[_HELD]
    if held:
        statements, values = zip(*held, strict=True)
        parts = ", ".join(f"part_{index} AS ({statement})" for index, statement in enumerate(statements))
        tx.connection.cursor().execute(f"WITH {parts} SELECT", values)


def insert_objects(tx: Transaction, table: Table, objects: Sequence[object]) -> None:
    """Insert objects that have an attribute for each column."""
    if not objects:
        return
    names = _names(table)
    if len(objects) >= _MANY_ROWS and is_postgres(tx) and not _converters(table, names, postgres=True):
        return _insert_rows(tx, table, names, map(attrgetter(*names), objects))
    # Outside COPY, each column costs the planner or the driver its time, so those that are empty are left out.
    nothing = (None,) * len(objects)
    columns = zip(names, zip(*map(attrgetter(*names), objects), strict=True), strict=True)
    filled = {name: values for name, values in columns if values != nothing}
    _insert_rows(tx, table, tuple(filled), zip(*_converted_columns(tx, table, filled), strict=True))


def insert_rows(tx: Transaction, table: Table, names: tuple[str, ...], rows: Iterable[Values]) -> None:
    """Insert rows that hold a value for each of the columns `names`. On Postgres, many rows go by COPY."""
    _insert_rows(tx, table, names, _converted(tx, table, names, rows))


def _insert_rows(tx: Transaction, table: Table, names: tuple[str, ...], rows: Iterable[Values]) -> None:
    rows = iter(rows)
    first = list(islice(rows, _MANY_ROWS))
    if len(first) < _MANY_ROWS or not is_postgres(tx):
        return _execute(tx, _insert(table, names, is_postgres(tx)), names, chain(first, rows))
    with tx.connection.cursor().copy(f"COPY {table.name} ({_listed(names)}) FROM STDIN (FORMAT BINARY)") as copy:
        copy.set_types(_sent_types(table, names))
        for row in chain(first, rows):
            copy.write_row(row)


def update_objects(tx: Transaction, table: Table, names: tuple[str, ...], objects: Sequence[object]) -> None:
    """Set the columns `names` of the rows whose primary keys the objects hold."""
    if objects:
        sent = names + _keys(table)
        rows = _converted(tx, table, sent, map(attrgetter(*sent), objects))
        _execute(tx, _update(table, names, is_postgres(tx)), sent, rows)


def update_alike_objects(tx: Transaction, table: Table, names: tuple[str, ...], objects: Sequence[Any]) -> None:
    """Do what `update_objects` does for a table keyed by `seq`, sending values that many rows share only once."""
    if not objects or not is_postgres(tx):
        return update_objects(tx, table, names, objects)
    seqs: dict[Values, list[int]] = defaultdict(list)
    for values, each in zip(map(attrgetter(*names), objects), objects, strict=True):
        seqs[values].append(each.seq)
    rows = _converted(tx, table, names, [(*values, alike) for values, alike in seqs.items()])
    _execute(tx, _update_alike(table, names), (*names, "seqs"), rows)


def copy_rows(tx: Transaction, table: Table, originals: Sequence[int], own: Mapping[str, Values]) -> None:
    """Insert a copy of the rows that have each `seq` in `originals`, with the values in `own` that are not `None`."""
    names, cursor = tuple(own), tx.connection.cursor()
    if is_postgres(tx):
        kinds = [*_sent_types(table, names), "bigint"]
        arrays = ", ".join(map(_from_array, kinds))
        sent = f"SELECT * FROM ROWS FROM ({arrays})"
        # The originals are named again, so that Postgres reads each once.
        values = map(_as_array, [*own.values(), originals, [*set(originals)]], [*kinds, "bigint"])
        cursor.execute(f"{_copy(table, names, sent)} AND old.seq = ANY(%s::bigint[])", [*values])
        return
    rows = zip(*_converted_columns(tx, table, own), originals, strict=True)
    while some := list(islice(rows, _SQLITE_ROWS)):
        sent = "VALUES " + ", ".join([f"({', '.join('?' * len(some[0]))})"] * len(some))
        cursor.execute(_copy(table, names, sent), [*chain.from_iterable(some)])


def _as_array(values: Values, kind: str) -> str:
    """Write a column for `_from_array`. JSON's numbers and times are also those of Postgres's arrays."""
    written = dump_json(values)
    return written if kind == "text" else f"{{{written[1:-1]}}}"


def _from_array(kind: str) -> str:
    return "json_array_elements_text(%s::json)" if kind == "text" else f"unnest(%s::{kind}[])"


def _copy(table: Table, names: tuple[str, ...], sent: str) -> str:
    kept = [name for name in _names(table) if name not in names]
    values = [*(f'coalesce(sent."{name}", old."{name}")' for name in names), *(f'old."{name}"' for name in kept)]
    return (
        f"WITH sent({_listed(names)}, original) AS ({sent}) "
        f"INSERT INTO {table.name} ({_listed([*names, *kept])}) SELECT {', '.join(values)} "
        f"FROM sent CROSS JOIN {table.name} AS old WHERE old.seq = sent.original"
    )


def add_rows(tx: Transaction, table: Table, rows: Iterable[Values]) -> None:
    """Insert whole rows; where the primary key is taken, add the other columns to those stored."""
    _execute(tx, _add(table, is_postgres(tx)), _names(table), _converted(tx, table, _names(table), rows))


def _execute(tx: Transaction, statement: str, names: tuple[str, ...], rows: Iterable[Values]) -> None:
    if not is_postgres(tx):
        tx.connection.cursor().executemany(statement, rows)  # type: ignore[arg-type]
        return
    # SQLAlchemy's names are a subclass of str, which Pydantic takes fifty times as long to write.
    keys = [str(name) for name in names]
    sent = dump_json([dict(zip(keys, row, strict=True)) for row in rows])
    if _HELD in tx.info:
        tx.info[_HELD].append((statement, sent))
    else:
        tx.connection.cursor().execute(statement, [sent])


@lru_cache(256)
def _insert(table: Table, names: tuple[str, ...], postgres: bool) -> str:
    if not postgres:
        return f"INSERT INTO {table.name} ({_listed(names)}) VALUES ({', '.join('?' * len(names))})"
    values = ", ".join(_sent_value(table, name) for name in names)
    return f"INSERT INTO {table.name} ({_listed(names)}) SELECT {values} FROM {_sent(table, names)}"


@cache
def _update(table: Table, names: tuple[str, ...], postgres: bool) -> str:
    keys = _keys(table)
    if not postgres:
        changes = ", ".join(f'"{name}" = ?' for name in names)
        return f"UPDATE {table.name} SET {changes} WHERE " + " AND ".join(f'"{key}" = ?' for key in keys)
    changes = ", ".join(f'"{name}" = {_sent_value(table, name)}' for name in names)
    match = " AND ".join(f'{table.name}."{key}" = sent."{key}"' for key in keys)
    return f"UPDATE {table.name} SET {changes} FROM {_sent(table, names + keys)} WHERE {match}"


@cache
def _update_alike(table: Table, names: tuple[str, ...]) -> str:
    changes = ", ".join(f'"{name}" = {_sent_value(table, name)}' for name in names)
    return f"UPDATE {table.name} SET {changes} FROM {_sent(table, names, 'seqs bigint[]')} WHERE seq = ANY(sent.seqs)"


@cache
def _add(table: Table, postgres: bool) -> str:
    names, keys = _names(table), _keys(table)
    sums = ", ".join(f'"{name}" = {table.name}."{name}" + excluded."{name}"' for name in names if name not in keys)
    return f"{_insert(table, names, postgres)} ON CONFLICT ({_listed(keys)}) DO UPDATE SET {sums}"


@cache
def _names(table: Table) -> tuple[str, ...]:
    return tuple(map(str, table.c.keys()))


@cache
def _keys(table: Table) -> tuple[str, ...]:
    return tuple(map(str, table.primary_key.columns.keys()))


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def _sent(table: Table, names: tuple[str, ...], *more: str) -> str:
    columns = [f'"{name}" {kind}' for name, kind in zip(names, _sent_types(table, names), strict=True)]
    return f"json_to_recordset(%s::json) AS sent({', '.join([*columns, *more])})"


def _sent_value(table: Table, name: str) -> str:
    return f'sent."{name}"' + ("::json" if _postgres_type(table, name) == "json" else "")


@lru_cache(256)
def _sent_types(table: Table, names: tuple[str, ...]) -> list[str]:
    # JSON is sent already written out, and its binary form is that of text.
    return [_postgres_type(table, name).replace("json", "text") for name in names]


@cache
def _postgres_type(table: Table, name: str) -> str:
    dialect = postgresql.dialect()  # type: ignore[no-untyped-call]
    return table.c[name].type.compile(dialect).partition(" COLLATE")[0].lower()


@lru_cache(64)  # Most times in a batch are its own.
def _sqlite_time(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(" ", "microseconds").removesuffix("+00:00")


@lru_cache(256)
def _converters(table: Table, names: tuple[str, ...], postgres: bool) -> list[tuple[int, Callable[[Any], str]]]:
    kinds: dict[type, Callable[[Any], str]] = (
        {JSON: dump_json} if postgres else {JSON: dump_json, UtcTime: _sqlite_time}
    )
    types = [type(table.c[name].type) for name in names]
    return [(index, kinds[kind]) for index, kind in enumerate(types) if kind in kinds]


def _converted_columns(tx: Transaction, table: Table, columns: Mapping[str, Values]) -> list[Values]:
    """Return the columns as the driver takes them. An object that several rows share is converted once."""
    converted = list(columns.values())
    for index, converter in _converters(table, tuple(columns), is_postgres(tx)):
        ids = list(map(id, converted[index]))
        distinct = dict(zip(ids, converted[index], strict=True))
        written = {key: None if value is None else converter(value) for key, value in distinct.items()}
        converted[index] = list(map(written.__getitem__, ids))
    return converted


def _converted(tx: Transaction, table: Table, names: tuple[str, ...], rows: Iterable[Values]) -> Iterable[Values]:
    converters = _converters(table, names, is_postgres(tx))

    def convert(row: Values) -> Values:
        values = list(row)
        for index, converter in converters:
            if values[index] is not None:
                values[index] = converter(values[index])
        return values

    return map(convert, rows) if converters else rows
