"""Finds the rows of a block that are alike, so that one can stand for the rest. Importing this loads Polars."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hitrate.files.block_sources import Blocks
from hitrate.files.blocks import LINE, typed_values
from hitrate.files.cell_checks import CheckedCells, check_cells
from hitrate.files.import_models import FileRow
from hitrate.files.labels import Relabel, fit_labels
from hitrate.files.mapping import RowReader
from hitrate.files.reached_cells import column_name
from hitrate.files.sources import OpenFile


def first_alike(checked: CheckedCells) -> NDArray[np.int64]:
    """Return for each row the index of the first that is like it. A row that is not vouched for is like no other."""
    # As numbers, 0.0 and -0.0 would be alike.
    keys = checked.keys.cast({pl.Float64: pl.String})
    firsts = keys.with_row_index("row").select(pl.col("row").first().over(keys.columns)).to_series().to_numpy()
    return np.where(checked.vouched, firsts, np.arange(keys.height))


def fit_block_labels(source: OpenFile, blocks: Blocks) -> Relabel:
    """Do what `fit_labels` does, reading only one of the rows that are alike where that is enough."""
    reader = source.reader
    distinct = partial(_distinct_rows, blocks, reader)
    return fit_labels(source.read, reader.fields, reader.options, distinct, answers=_answers(source, blocks))


def _distinct_rows(blocks: Blocks, reader: RowReader) -> Iterator[FileRow]:
    """Yield one row for each group of rows that are alike, and every row that is in no group."""
    for cells, others in blocks.read():
        yield from others
        if cells.height:
            checked = check_cells(cells, reader, 0)
            firsts = first_alike(checked)
            places = np.flatnonzero(firsts == np.arange(cells.height))
            counts = dict(zip(cells[LINE].gather(places), np.bincount(firsts)[places].tolist(), strict=True))
            for row in blocks.rows_of(cells[places]):
                row.count = counts[row.line]
                yield row


def _answers(source: OpenFile, blocks: Blocks) -> Iterator[str]:
    """Yield each text that `best` holds at least once."""
    place = source.reader.places.get("best")
    if place is not None and place.classes:
        yield from place.classes
        return
    if place is None:
        return
    for cells, others in blocks.read():
        yield from (row.outcome.best for row in others if row.outcome and row.outcome.best)
        if cells.height and not (column := cells[column_name("best", place)]).dtype.is_nested():
            yield from (str(cell).strip() for cell in typed_values(column.drop_nulls().unique()))
