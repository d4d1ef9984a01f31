"""A table's cells in blocks of many rows, for work on whole columns. Importing this loads Polars."""

import math
import re
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, starmap
from operator import itemgetter
from typing import Any, BinaryIO, NamedTuple, TypeVar

import polars as pl
from pydantic_core import to_jsonable_python

from hitrate.domain.errors import HitrateError
from hitrate.domain.limits import MIB
from hitrate.files.cells import SCORE_FIELDS
from hitrate.files.grids import Grid, fitted_rows, read_cells
from hitrate.files.import_models import FileRow
from hitrate.files.json_rows import JsonRows
from hitrate.files.mapping import RowReader
from hitrate.files.reached_cells import is_reached, json_column, reached_columns, unpacked

T = TypeVar("T")

LINE = "line"
BLOCK_BYTES = 8 * MIB
_BLOCK_CELLS = 500_000
_CELLS_AT_ONCE = 20_000
_REACHED_BYTES = 4 * MIB
# The pattern that checks a block grows with the number of columns.
_MOST_PLAIN_COLUMNS = 1_100


class Block(NamedTuple):
    cells: pl.DataFrame
    """`LINE`, and then columns that are named by their index in the header, and those of `reached_columns`."""
    others: Iterable[FileRow]
    """The rows that do not fit those columns, read one by one."""


@dataclass(frozen=True, slots=True)
class OtherObjects:
    """JSON rows that are read anew each time, since a reader may change them."""

    rows: JsonRows
    objects: list[tuple[int, dict[str, Any] | HitrateError, int]]

    def __iter__(self) -> Iterator[FileRow]:
        return starmap(self.rows.read, self.objects)


def typed_values(column: pl.Series) -> list[Any]:
    """Return a column's cells as JSON values."""
    if column.dtype == pl.Binary:
        return list(map(unpacked, column))
    values: list[Any] = column.to_list()
    return to_jsonable_python(values, bytes_mode="hex") if column.dtype.is_nested() else values


def typed_cells(cells: pl.DataFrame, width: int) -> Iterator[tuple[int, list[Any]]]:
    """Yield each row's line and JSON values, with `None` in the columns that the block lacks."""
    columns = [int(name) for name in cells.columns if name.isdecimal()]
    for some in cells.iter_slices(max(1, _CELLS_AT_ONCE // width)):
        for line, *values in zip(some[LINE], *(typed_values(some[str(column)]) for column in columns), strict=True):
            row: list[Any] = [None] * width
            for column, value in zip(columns, values, strict=True):
                row[column] = value
            yield line, row


def typed_rows_of(reader: RowReader, cells: pl.DataFrame) -> Iterator[FileRow]:
    size = int(cells.estimated_size()) // max(1, cells.height)
    return (reader.read(line, row, size) for line, row in typed_cells(cells, len(reader.headings)))


def json_blocks(rows: JsonRows, most_bytes: int) -> Iterator[Block]:
    """Yield JSON rows. Those that have all of the file's keys become columns."""
    reader, objects = rows.reader, rows.objects()
    keys, scores = set(reader.headings), reader.columns_of(SCORE_FIELDS)
    while some := list(_first_of(objects, len(keys), most_bytes)):
        whole = {line: value for line, value, _ in some if isinstance(value, dict) and value.keys() == keys}
        values = {at: list(map(itemgetter(reader.headings[at]), whole.values())) for at in reader.columns}
        columns = [json_column(str(at), cells, is_score=at in scores) for at, cells in values.items()]
        lines = pl.Series(LINE, list(whole), pl.UInt32)
        others = OtherObjects(rows, [row for row in some if row[0] not in whole])
        yield Block(pl.DataFrame([lines, *columns, *reached_columns(reader, values.__getitem__)]), others)


def with_reached_columns(blocks: Iterable[Block], reader: RowReader) -> Iterator[Block]:
    """Add to each block of a table the columns for the values inside its cells."""
    for block in blocks:
        cells = block.cells
        if cells.height and any(starmap(is_reached, reader.places.items())):
            # Values take far more memory as Python's objects than in a column.
            step = max(1, cells.height * _REACHED_BYTES // max(1, int(cells.estimated_size())))
            yield from _pieces_with_reached_columns(block, step, reader)
        else:
            yield block


def _pieces_with_reached_columns(block: Block, step: int, reader: RowReader) -> Iterator[Block]:
    others = list(block.others)
    for start in range(0, block.cells.height, step):
        cells = block.cells.slice(start, step)
        values = {at: typed_values(cells[str(at)]) for at in reader.columns}
        last = cells[LINE][-1] if start + step < block.cells.height else math.inf
        yield Block(cells.hstack(reached_columns(reader, values.__getitem__)), [r for r in others if r.line <= last])
        others = [row for row in others if row.line > last]


def _first_of(rows: Iterator[tuple[int, T, int]], width: int, most_bytes: int) -> Iterator[tuple[int, T, int]]:
    """Yield as many rows as a block should hold. Each is its line, its content and its size."""
    size = 0
    for row in islice(rows, max(1, _BLOCK_CELLS // width)):
        yield row
        if (size := size + row[2]) >= most_bytes:
            return


def grid_blocks(grid: Grid, file: BinaryIO, most_bytes: int) -> Iterator[Block]:
    """Yield a grid's rows. Polars splits CSV for as long as each line is one whole row, and then the grid takes over.

    Polars fills a short row with blanks and names no line, so it is given only what it cannot misread.
    """
    last_line = grid.header_line
    if grid.separator is not None and len(grid.headings) <= _MOST_PLAIN_COLUMNS:
        stopped_after = yield from _plain_blocks(grid, grid.separator, file, most_bytes)
        if stopped_after is None:
            return
        last_line = stopped_after
    rows = fitted_rows(grid, (row for row in grid.rows() if row[0] > last_line))
    names = [str(column) for column in range(grid.width)]
    while some := list(_first_of(rows, grid.width, most_bytes)):
        whole = [(line, cells) for line, cells, _ in some if isinstance(cells, list)]
        series = [pl.Series(name, [cells[at] for _, cells in whole], pl.String) for at, name in enumerate(names)]
        lines = pl.Series(LINE, [line for line, _ in whole], pl.UInt32)
        broken = [FileRow(line, error=error) for line, error, _ in some if not isinstance(error, list)]
        yield Block(pl.DataFrame([lines, *series]), broken)


def grid_rows_of(grid: Grid, reader: RowReader, cells: pl.DataFrame) -> Iterator[FileRow]:
    rows = ((line, texts) for line, *texts in cells.select(LINE, pl.col(r"^\d+$").fill_null("")).iter_rows())
    return read_cells(grid, reader, rows)


def _plain_blocks(grid: Grid, separator: str, file: BinaryIO, most_bytes: int) -> Generator[Block, None, int | None]:
    """Yield blocks of UTF-8 in which each line is a row. Returns the last line read, or `None` at the file's end."""
    line, width = grid.header_line, len(grid.headings)
    file.seek(0)
    head = b"".join(file.readline(BLOCK_BYTES) for _ in range(line))
    if head.count(b"\n") != line or re.search(rb"\r(?!\n)", head) or any("\n" in name for name in grid.headings):
        return line
    mark = rf"\x{ord(separator):02x}"
    cell = rf'(?:[^"\r\n{mark}]*|"(?:[^"\r\n]|"")*")'
    whole_rows = rf"\A(?:{cell}(?:{mark}{cell}){{{width - 1}}}\r?\n)*\z"
    schema, offset = dict.fromkeys(map(str, range(width)), pl.String), len(head)
    while True:
        file.seek(offset)
        data = file.read(most_bytes) + file.readline(BLOCK_BYTES)
        offset += len(data)
        if not file.read(1):
            data = data.rstrip(b"\r\n") + b"\n"
            if data == b"\n":
                return None
        try:
            if not pl.Series([data]).cast(pl.String).str.contains(whole_rows).item():
                return line
            cells = pl.read_csv(data, has_header=False, separator=separator, schema=schema)
        except pl.exceptions.PolarsError:
            return line
        if cells.height != data.count(b"\n"):
            return line
        yield Block(cells.with_row_index(LINE, line + 1), [])
        line += cells.height
