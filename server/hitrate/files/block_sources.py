"""An open file as blocks of cells, whatever its format. Importing this loads Polars."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import starmap
from typing import NamedTuple

import polars as pl

from hitrate.domain.limits import MIB
from hitrate.files.blocks import (
    BLOCK_BYTES,
    Block,
    OtherObjects,
    grid_blocks,
    grid_rows_of,
    json_blocks,
    typed_rows_of,
    with_reached_columns,
)
from hitrate.files.import_models import FileRow
from hitrate.files.json_rows import JsonRows
from hitrate.files.reached_cells import is_reached
from hitrate.files.sources import OpenFile

_KEPT_BYTES = 256 * MIB
_BYTES_FOR_A_CHARACTER = 10


class Blocks(NamedTuple):
    read: Callable[[], Iterator[Block]]
    """Reads the file from its top, each time that it is called."""
    rows_of: Callable[[pl.DataFrame], Iterator[FileRow]]
    """Reads some of a block's rows, one by one."""


def blocks_of(source: OpenFile, most_bytes: int) -> Blocks:
    """Return the file's blocks, which are each made of about `most_bytes` of its text."""
    table, reader = source.table, source.reader
    if isinstance(table, tuple):
        grid, file = table
        return Blocks(
            lambda: with_reached_columns(grid_blocks(grid, file, most_bytes), reader),
            partial(grid_rows_of, grid, reader),
        )
    if isinstance(table, JsonRows):
        return Blocks(partial(json_blocks, table, most_bytes), partial(typed_rows_of, reader))
    return Blocks(lambda: with_reached_columns(table.blocks(reader), reader), partial(typed_rows_of, reader))


def kept_blocks(source: OpenFile) -> Blocks:
    """Return `blocks_of`, read once and kept if they are slow to make and small, since checks read them again."""
    blocks = blocks_of(source, BLOCK_BYTES)
    if not isinstance(source.table, JsonRows) and not any(starmap(is_reached, source.reader.places.items())):
        return blocks
    kept, size = [], 0.0
    for block in blocks.read():
        others = block.others.objects if isinstance(block.others, OtherObjects) else ()
        size += block.cells.estimated_size() + _BYTES_FOR_A_CHARACTER * sum(characters for _, _, characters in others)
        if size > _KEPT_BYTES:
            return blocks
        kept.append(block)
    return blocks._replace(read=partial(iter, kept))
