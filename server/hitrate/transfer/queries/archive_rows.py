"""Checking an archive's rows against this release's tables, and filling in the columns that they lack."""

from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import ConfigDict, create_model
from sqlalchemy import JSON, Column, DefaultClause, String, cast, literal, select, type_coerce

from hitrate.domain.errors import Invalid
from hitrate.domain.fields import Request, Text, Time, parse
from hitrate.files.export_models import Manifest, Values
from hitrate.store.database import Transaction, is_postgres
from hitrate.store.tables import metadata
from hitrate.store.tables.base import UtcTime
from hitrate.transfer.archive_upgrades import upgraded
from hitrate.transfer.queries.archive import ARCHIVED, kept_columns, seq_columns


class _Row(Request):
    # A model made at run time has no source, which Pydantic would search every module for.
    model_config = ConfigDict(use_attribute_docstrings=False)


class RowChecker:
    """Turns the rows of one archive into values for every column that an archive keeps."""

    def __init__(self, tx: Transaction, manifest: Manifest) -> None:
        self._manifest = manifest
        self._fields: dict[str, dict[str, Any]] = {
            name: {column.name: _field(tx, column) for column in kept_columns(metadata.tables[name])}
            for name in ARCHIVED
        }

    def checked(self, table: str, rows: Iterable[Values]) -> Iterator[Values]:
        model = create_model(table, __base__=_Row, **self._fields[table])
        seqs, span = seq_columns(metadata.tables[table]), self._manifest.span
        for number, row in enumerate(upgraded(self._manifest.revision, table, rows), 1):
            try:
                values = vars(parse(model, row))
                if values.get("seq") == 0 or not all(0 <= (values[key] or 0) <= span for key in seqs):
                    raise Invalid("it names a decision outside the span on the first line.")
            except Invalid as error:
                raise Invalid(f"Row {number:,} of the export's {table} does not fit: {error}") from None
            yield values


def _field(tx: Transaction, column: Column[Any]) -> tuple[Any, Any]:
    kind = _type_of(column) | None if column.nullable else _type_of(column)
    if isinstance(column.server_default, DefaultClause):
        return kind, _default_of(tx, column, column.server_default)
    return kind, None if column.nullable else ...


def _type_of(column: Column[Any]) -> Any:
    if isinstance(column.type, UtcTime):
        return Time
    if isinstance(column.type, JSON):
        return Any
    return Text if column.type.python_type is str else column.type.python_type


def _default_of(tx: Transaction, column: Column[Any], default: DefaultClause) -> Any:
    """Return the value that the database gives a row which leaves the column out."""
    value: Any = cast(literal(default.arg), String) if isinstance(default.arg, str) else default.arg
    # SQLite holds these two as text, and a cast would make a number of them.
    held_as_text = isinstance(column.type, JSON | UtcTime) and not is_postgres(tx)
    return tx.scalar(select(type_coerce(value, column.type) if held_as_text else cast(value, column.type)))
