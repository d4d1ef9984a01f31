"""An open file as blocks of cells, whatever its format. Importing this loads Polars."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import polars as pl

from hitrate.files.blocks import Block, grid_blocks, grid_rows_of, json_blocks, typed_rows_of
from hitrate.files.grids import grid_cells
from hitrate.files.import_models import FileRow
from hitrate.files.json_rows import JsonRows
from hitrate.files.sources import OpenFile


class Blocks(NamedTuple):
    read: Callable[[], Iterator[Block]]
    """Reads the file from its top, each time that it is called."""
    rows_of: Callable[[pl.DataFrame], Iterator[FileRow]]
    """Reads some of a block's rows, one by one."""


def blocks_of(source: OpenFile) -> Blocks:
    table, reader = source.table, source.reader
    if isinstance(table, tuple):
        grid, file = table
        return Blocks(partial(grid_blocks, grid, file), partial(grid_rows_of, grid, reader))
    read = partial(json_blocks, table) if isinstance(table, JsonRows) else partial(table.blocks, reader)
    return Blocks(read, partial(typed_rows_of, reader))


def cells_of(source: OpenFile, fields: Sequence[str]) -> Iterator[str]:
    """Yield the unparsed text of some fields from every row."""
    if isinstance(table := source.table, tuple):
        return grid_cells(table[0], source.reader, fields)
    return table.cells(fields) if isinstance(table, JsonRows) else table.cells(source.reader, fields)
