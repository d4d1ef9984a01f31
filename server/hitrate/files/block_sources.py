"""An open file as blocks of cells, whatever its format. Importing this loads Polars."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import polars as pl

from hitrate.files.blocks import Block, grid_blocks, grid_rows_of, json_blocks, typed_rows_of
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
