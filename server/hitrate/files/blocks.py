"""A table's cells in blocks of many rows, for work on whole columns. Importing this loads Polars."""

import re
from collections.abc import Generator, Iterator
from itertools import islice
from typing import BinaryIO, NamedTuple

import polars as pl

from hitrate.domain.limits import MIB
from hitrate.files.grids import Grid, fitted_rows, read_cells
from hitrate.files.import_models import FileRow
from hitrate.files.mapping import RowReader

LINE = "line"
BLOCK_BYTES = 8 * MIB
_BLOCK_CELLS = 500_000
_ROWS_AT_ONCE = 100
# The pattern that checks a block grows with the number of columns.
_MOST_PLAIN_COLUMNS = 1_100


class Block(NamedTuple):
    cells: pl.DataFrame
    """`LINE`, and then columns that are named by their index in the header."""
    broken: list[FileRow]
    """The rows that could not be split into cells."""


def grid_blocks(grid: Grid, file: BinaryIO) -> Iterator[Block]:
    """Yield a grid's rows. Polars splits CSV for as long as each line is one whole row, and then the grid takes over.

    Polars fills a short row with blanks and names no line, so it is given only what it cannot misread.
    """
    last_line = grid.header_line
    if grid.separator is not None and len(grid.headings) <= _MOST_PLAIN_COLUMNS:
        stopped_after = yield from _plain_blocks(grid, grid.separator, file)
        if stopped_after is None:
            return
        last_line = stopped_after
    rows = fitted_rows(grid, (row for row in grid.rows() if row[0] > last_line))
    names = [str(column) for column in range(grid.width)]
    while True:
        lines: list[int] = []
        whole: list[list[str]] = []
        broken: list[FileRow] = []
        size = 0
        while (
            size < BLOCK_BYTES
            and len(whole) * grid.width < _BLOCK_CELLS
            and (some := list(islice(rows, _ROWS_AT_ONCE)))
        ):
            for line, cells, characters in some:
                size += characters
                if isinstance(cells, list):
                    lines.append(line)
                    whole.append(cells)
                else:
                    broken.append(FileRow(line, error=cells))
        if not whole and not broken:
            return
        columns = zip(names, zip(*whole, strict=False) if whole else [()] * grid.width, strict=False)
        series = [pl.Series(name, column, pl.String) for name, column in columns]
        yield Block(pl.DataFrame([pl.Series(LINE, lines, pl.UInt32), *series]), broken)


def grid_rows_of(grid: Grid, reader: RowReader, cells: pl.DataFrame) -> Iterator[FileRow]:
    rows = ((line, texts) for line, *texts in cells.fill_null("").iter_rows())
    return read_cells(grid, reader, rows)


def _plain_blocks(grid: Grid, separator: str, file: BinaryIO) -> Generator[Block, None, int | None]:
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
        data = file.read(BLOCK_BYTES) + file.readline(BLOCK_BYTES)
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
