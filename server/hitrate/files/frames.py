"""Parquet files and data frames, whose cells have types. Importing this loads Polars."""

import io
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, BinaryIO

import polars as pl
from pydantic_core import to_json

from hitrate.domain.errors import Invalid
from hitrate.files.blocks import LINE, Block, typed_cells, typed_rows_of
from hitrate.files.import_models import FileRow
from hitrate.files.mapping import RowReader

_BLOCK_ROWS = 250_000
_FIRST_BLOCK_ROWS = 2_000
_SAMPLE_ROWS = 1_000


class Frame:
    """A table with typed columns. A row's line is its number, from 1."""

    def __init__(self, table: pl.LazyFrame) -> None:
        self._table = table
        with _damage_named():
            self._schema = table.collect_schema()
            self._height: int = table.select(pl.len()).collect().item()
        self.headings = self._schema.names()

    def blocks(self, reader: RowReader) -> Iterator[Block]:
        yield from (Block(cells, []) for cells in self._slices(reader.columns, _BLOCK_ROWS))

    def rows(self, reader: RowReader) -> Iterator[FileRow]:
        for cells in self._slices(reader.columns, _FIRST_BLOCK_ROWS):
            yield from typed_rows_of(reader, cells)

    def records(self) -> Iterator[dict[str, Any]]:
        """Yield the cells of the first rows by heading."""
        for cells in islice(self._slices(range(len(self.headings)), _SAMPLE_ROWS), 1):
            yield from (dict(zip(self.headings, row, strict=True)) for _, row in typed_cells(cells, len(self.headings)))

    def cells(self, reader: RowReader, fields: Sequence[str]) -> Iterator[str]:
        """Yield the unparsed text of some fields from every row."""
        columns = reader.columns_of(fields)
        for cells in self._slices(columns, _FIRST_BLOCK_ROWS) if columns else ():
            for _, row in typed_cells(cells, len(self.headings)):
                yield from reader.texts(fields, row)

    def as_parquet(self) -> BinaryIO:
        """Return the table as a Parquet file in memory."""
        kinds = enumerate(self._schema.dtypes())
        with _damage_named():
            self._table.select(_plain(pl.nth(at), kind) for at, kind in kinds).collect().write_parquet(
                file := io.BytesIO()
            )
        return file

    def _slices(self, columns: Collection[int], size: int) -> Iterator[pl.DataFrame]:
        """Yield the columns in slices that grow from `size`, since the checks of a file need only its first rows."""
        types, start = self._schema.dtypes(), 0
        wanted = [_plain(pl.nth(column), types[column]).alias(str(column)) for column in sorted(columns)]
        while start < self._height:
            with _damage_named():
                cells = self._table.slice(start, size).select(wanted).collect()
            yield cells.with_row_index(LINE, start + 1)
            start, size = start + size, min(8 * size, _BLOCK_ROWS)


def parquet_frame(file: BinaryIO) -> Frame:
    file.seek(0)
    with _damage_named():
        return Frame(pl.scan_parquet(file))


def frame_of(data: Any) -> Frame:
    """Take a pandas, Polars or Arrow table, or a dict of columns."""
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    try:
        if hasattr(data, "iloc") and hasattr(data, "columns"):
            levels = [name for name in data.index.names if name is not None and name not in data.columns]
            data = data.reset_index(levels) if levels else data
            data = [_pandas_column(str(name), column) for name, column in data.items()]
        return Frame(pl.DataFrame(data, strict=False, infer_schema_length=None).lazy())
    except (TypeError, ValueError, pl.exceptions.PolarsError) as error:
        raise Invalid(f"The data must be a pandas, Polars or Arrow table, or a dict of columns ({error}).") from error


def _pandas_column(name: str, column: Any) -> pl.Series:
    kind = getattr(column.dtype, "categories", column).dtype
    if str(kind).startswith(("interval", "period")):
        # Polars cannot write these as text. `pandas.cut` and `to_period` make them, to split a report by.
        column = column.astype(object).map(str, na_action="ignore")
    try:
        return pl.Series(name, column)
    except (TypeError, ValueError, ImportError, NotImplementedError):
        # Arrow is not installed, or the column mixes types.
        values = column.astype(object).where(column.notna(), None)
        plain = [value.tolist() if hasattr(value, "tolist") else value for value in values]
        nested = any(isinstance(value, list | dict) for value in plain)
        return pl.Series(name, [_as_cell(value, nested) for value in plain], pl.String)


def _as_cell(value: object, nested: bool) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return to_json(value, fallback=str).decode() if nested else str(value)


def _plain(column: pl.Expr, kind: pl.DataType) -> pl.Expr:
    """Convert a column to the values that JSON has."""
    if kind.is_float():
        # As a double, the single 0.9 is 0.89999998, which is in another bin.
        return (column if kind == pl.Float64 else column.cast(pl.String).cast(pl.Float64)).fill_nan(None)
    if isinstance(kind, pl.List | pl.Array) and kind.inner == pl.Float32:
        return column.cast(pl.List(pl.String)).cast(pl.List(pl.Float64))
    if kind == pl.Object:
        return column.map_elements(str, pl.String)
    if kind == pl.Duration:
        return column.dt.to_string()
    if kind.is_nested() or kind.is_integer() or kind in (pl.Boolean, pl.String):
        return column
    return column.cast(pl.String)


@contextmanager
def _damage_named() -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = str(error).partition("\n")[0][:200]
        raise Invalid(f"The table cannot be read ({cause}). If it is a Parquet file, write it again.") from error
