"""Columns for the values that lie inside a block's cells: at a path, or in a list of probabilities.

Importing this loads Polars.
"""

import marshal
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from hitrate.files.cells import SCORE_FIELDS, split_scores
from hitrate.files.mapping import RowReader
from hitrate.files.nested_cells import read_nested
from hitrate.files.places import Place

CLASS_NAMES = "class names"
"""Beside `probabilities`, a column that is equal where rows name the same classes in the same order."""
_PLAIN_TYPES: dict[type, type[pl.DataType]] = {str: pl.String, int: pl.Int64, float: pl.Float64, bool: pl.Boolean}
# Later versions write equal values in different ways.
_MARSHAL_VERSION = 2


def is_reached(field: str, place: Place) -> bool:
    return bool(place.path) or (field == "probabilities" and not place.classes)


def column_name(field: str, place: Place) -> str:
    """Return the name of the block's column that holds a field, or the first of them."""
    return field if is_reached(field, place) else str(place.columns[0])


def json_column(name: str, values: Sequence[Any], *, is_score: bool = False) -> pl.Series:
    """Return JSON values as a column of their type if they share a plain one, and else as bytes for `unpacked`."""
    types = set(map(type, values)) - {type(None)} or {str}
    kind = _PLAIN_TYPES.get(float if is_score and types == {int, float} else types.pop() if len(types) == 1 else object)
    try:
        if kind is not None:
            return pl.Series(name, values, kind)
    except (TypeError, ValueError, OverflowError):
        pass
    packed = [None if value is None else marshal.dumps(value, _MARSHAL_VERSION) for value in values]
    return pl.Series(name, packed, pl.Binary)


def unpacked(cell: bytes | None) -> Any:
    return None if cell is None else marshal.loads(cell)


def reached_columns(reader: RowReader, values_of: Callable[[int], Sequence[Any]]) -> list[pl.Series]:
    """Return a column, named after its field, for each value inside a cell. `values_of` gives a column's cells."""
    columns = []
    for field, place in reader.places.items():
        if is_reached(field, place):
            values = values_of(place.columns[0])
            if place.path:
                values = [place.inside(value, reader.options.missing) for value in values]
            if field == "probabilities":
                columns += _score_lists(values, reader)
            else:
                columns.append(json_column(field, values, is_score=field in SCORE_FIELDS))
    return columns


def _score_lists(values: Sequence[Any], reader: RowReader) -> list[pl.Series]:
    """Return each row's unread scores, and the names of their classes. A bad cell has no scores."""
    names: list[list[Any] | None] = []
    lists: list[list[Any]] = []
    # Options put named classes in an order of their own.
    has_options = not reader.fields.isdisjoint(("options", "optionA"))
    for value in values:
        try:
            labels, scores = split_scores(read_nested(value) if type(value) is str else value)
        except ValueError:
            labels, scores = None, []
        names.append(labels)
        lists.append([] if labels and has_options else scores)
    flat = json_column("", list(chain.from_iterable(lists)), is_score=not reader.options.words)
    if flat.dtype == pl.Binary:
        # Only ASCII can be a plain number, and the rest need only differ from one.
        flat = pl.Series([str(score).encode("ascii", "replace") for scores in lists for score in scores]).cast(
            pl.String
        )
    return [_in_lists(flat, [len(scores) for scores in lists]).alias("probabilities"), json_column(CLASS_NAMES, names)]


def _in_lists(flat: pl.Series, counts: Sequence[int]) -> pl.Series:
    """Cut a column into lists of these lengths, with null for a length of 0."""
    rows = pl.DataFrame({"row": np.repeat(np.arange(len(counts)), counts), "score": flat})
    lists = rows.group_by(pl.col("row").set_sorted(), maintain_order=True).agg("score")
    return pl.DataFrame({"row": np.arange(len(counts))}).join(lists, "row", "left", maintain_order="left")["score"]
