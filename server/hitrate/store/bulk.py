"""Many rows in one statement, in each database's fastest way.

These go to the driver, since SQLAlchemy's work for each row would cost more than the database's.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import UTC, datetime
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    BindParameter,
    ColumnElement,
    Table,
    Text,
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


def among(
    tx: Transaction, column: ColumnElement[Any], values: Collection[str] | Collection[int]
) -> ColumnElement[bool]:
    """`column IN values`, as one parameter however many there are."""
    return among_parameter(is_postgres(tx), column, literal(dump_json(list(values)), Text))


def among_parameter(postgres: bool, column: ColumnElement[Any], json_array: BindParameter[str]) -> ColumnElement[bool]:
    if not postgres:
        return column.in_(select(func.json_each(json_array).table_valued("value").c.value))
    value = func.json_array_elements_text(cast(json_array, JSON)).table_valued("value").c.value
    return column.in_(select(cast(value, BigInteger) if column.type.python_type is int else value))


def insert_objects(tx: Transaction, table: Table, objects: Sequence[object]) -> None:
    """Insert objects that have an attribute for each column."""
    if not objects:
        return
    names = tuple(table.c.keys())
    rows: Iterable[Values] = map(attrgetter(*names), objects)
    if len(objects) >= _MANY_ROWS and not is_postgres(tx):
        # Python's driver binds a None several times slower than a value, so empty columns are left out.
        nothing = (None,) * len(objects)
        columns = zip(names, zip(*rows, strict=True), strict=True)
        filled = {name: values for name, values in columns if values != nothing}
        names, rows = tuple(filled), zip(*filled.values(), strict=True)
    insert_rows(tx, table, names, rows)


def insert_rows(tx: Transaction, table: Table, names: tuple[str, ...], rows: Iterable[Values]) -> None:
    postgres = is_postgres(tx)
    rows = _converted(table, names, rows, postgres)
    with_columns = f"{table.name} ({_listed(names)})"
    cursor = tx.connection.cursor()
    if postgres:
        with cursor.copy(f"COPY {with_columns} FROM STDIN (FORMAT BINARY)") as copy:
            copy.set_types(_copy_types(table, names))
            for row in rows:
                copy.write_row(row)
    else:
        cursor.executemany(f"INSERT INTO {with_columns} VALUES ({_marks(names)})", rows)  # type: ignore[arg-type]


def update_objects(tx: Transaction, table: Table, names: tuple[str, ...], objects: Sequence[object]) -> None:
    """Set the columns `names` of the rows whose primary keys the objects hold."""
    if not objects:
        return
    keys = tuple(table.primary_key.columns.keys())
    rows = map(attrgetter(*names, *keys), objects)
    if is_postgres(tx):
        changes = ", ".join(f'"{name}" = sent."{name}"' for name in names)
        match = " AND ".join(f'{table.name}."{key}" = sent."{key}"' for key in keys)
        statement = f"UPDATE {table.name} SET {changes} FROM {_sent(table, names + keys)} WHERE {match}"
    else:
        changes = ", ".join(f'"{name}" = ?' for name in names)
        statement = f"UPDATE {table.name} SET {changes} WHERE " + " AND ".join(f'"{key}" = ?' for key in keys)
    _execute(tx, statement, table, names + keys, rows)


def add_rows(tx: Transaction, table: Table, rows: Iterable[Values]) -> None:
    """Insert whole rows; where the primary key is taken, add the other columns to those stored."""
    names, keys = tuple(table.c.keys()), table.primary_key.columns.keys()
    source = f"SELECT * FROM {_sent(table, names)}" if is_postgres(tx) else f"VALUES ({_marks(names)})"
    sums = ", ".join(f'"{name}" = {table.name}."{name}" + excluded."{name}"' for name in names if name not in keys)
    on_conflict = f"ON CONFLICT ({_listed(keys)}) DO UPDATE SET {sums}"
    statement = f"INSERT INTO {table.name} ({_listed(names)}) {source} {on_conflict}"
    _execute(tx, statement, table, names, rows)


def _execute(tx: Transaction, statement: str, table: Table, names: tuple[str, ...], rows: Iterable[Values]) -> None:
    cursor = tx.connection.cursor()
    if is_postgres(tx):
        cursor.execute(statement, [dump_json([dict(zip(names, row, strict=True)) for row in rows])])
    else:
        cursor.executemany(statement, list(_converted(table, names, rows, postgres=False)))


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def _marks(names: Sequence[str]) -> str:
    return ", ".join("?" * len(names))


@cache
def _sent(table: Table, names: tuple[str, ...]) -> str:
    columns = ", ".join(f'"{name}" {_postgres_type(table, name)}' for name in names)
    return f"json_to_recordset(%s::json) AS sent({columns})"


@cache
def _copy_types(table: Table, names: tuple[str, ...]) -> list[str]:
    # JSON is sent already written out, and its binary form is that of text.
    return [_postgres_type(table, name).replace("json", "text") for name in names]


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


def _converted(table: Table, names: tuple[str, ...], rows: Iterable[Values], postgres: bool) -> Iterable[Values]:
    converters = _converters(table, names, postgres)

    def convert(row: Values) -> Values:
        values = list(row)
        for index, converter in converters:
            if values[index] is not None:
                values[index] = converter(values[index])
        return values

    return map(convert, rows) if converters else rows
