"""Checks of whole columns. They vouch only for cells that the rules for one row would certainly take.

A column that differs from row to row is read here: the scores, the ref, times and free text. Rows that agree in all
other columns then differ in nothing that the rules look at, so one of them can stand for the rest.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import TypeAdapter

from hitrate.domain import limits
from hitrate.domain.fields import Time
from hitrate.domain.question import DECIMALS
from hitrate.files.blocks import LINE
from hitrate.files.cells import SCORE_FIELDS, as_text
from hitrate.files.columns import template_parts
from hitrate.files.mapping import RowReader
from hitrate.files.places import Place, is_blank
from hitrate.files.reached_cells import CLASS_NAMES, column_name, unpacked
from hitrate.files.scales import read_score
from hitrate.files.times import microseconds

Floats = NDArray[np.float64]
_TIMES = ("decided_at", "occurred_at")
_TEXTS = ("task", "rationale", "note")
_NAMES = ("trace", "item", "outcome_id")
_TIME = TypeAdapter[Any](Time)
# What reading a name would strip, unguard or refuse. Python takes \x1c to \x1f for spaces.
_CHANGED_IN_A_NAME = r"^[\s#\x1c-\x1f]|[\s\x1c-\x1f]$|['\x00]"
_SAFE_SUM_ERROR = 0.02
_MOST_PADDING = 4
_TIE_MARGIN = 1e-4


class CheckedCells(NamedTuple):
    vouched: NDArray[np.bool_]
    keys: pl.DataFrame
    """The columns in which rows must agree for one to stand for the others."""
    refs: pl.Series | None
    scores: dict[str, Floats]
    """By field. `probabilities` has a column for each class, with 0 past a row's last."""
    decided_at: NDArray[np.int64] | None
    class_counts: NDArray[np.int64] | None


def can_check(reader: RowReader) -> bool:
    """Whether the file's scores and refs can be had as whole columns, so that `check_cells` can read them."""
    places, fields = reader.places, reader.fields
    scores = [field for field in SCORE_FIELDS if field in fields]
    if not scores or fields & {"job_id", "answer"} or not reader.options.constants.keys().isdisjoint([*scores, "ref"]):
        return False
    # Options put the classes in an order of their own.
    if "probabilities" in fields and places["probabilities"].classes and fields & {"options", "optionA"}:
        return False
    in_ref = [reader.place_of(name) for _, name in _ref_parts(reader) if name]
    return not any(place and place.path for place in in_ref)


def check_cells(cells: pl.DataFrame, reader: RowReader, now: int) -> CheckedCells:
    vouched = np.ones(cells.height, np.bool_)
    key_columns: set[str] = set()
    scores: dict[str, Floats] = {}
    refs = decided_at = counts = None
    is_flat = not any(kind.is_nested() for name, kind in cells.schema.items() if name != "probabilities")
    for field, place in reader.places.items():
        column = cells[column_name(field, place)]
        if field == "probabilities":
            scores[field], counts = _class_scores(cells, place, reader)
            vouched &= ~np.isnan(scores[field]).any(axis=1)
            key_columns.update(() if place.classes else [CLASS_NAMES])
        elif field in SCORE_FIELDS:
            scores[field] = _scores(column, reader)
            vouched &= ~np.isnan(scores[field])
        elif field == "ref":
            refs = _plain_names(column, reader)
        elif field in _TIMES and not column.dtype.is_nested() and column.dtype != pl.Binary:
            times = _times(column, reader, field, now)
            vouched &= times.is_not_null().to_numpy()
            decided_at = times.fill_null(0).to_numpy() if field == "decided_at" else decided_at
        elif field in _NAMES:
            vouched &= (column.is_null() | _plain_names(column, reader).is_not_null()).to_numpy()
        elif field in _TEXTS and is_flat and column.dtype == pl.String:
            vouched &= _plain_text(cells, column, field)
        else:
            key_columns.update(map(str, place.columns) if place.classes else [column.name])
    if reader.options.ref is not None:
        refs = _refs_from_template(cells, reader)
    if refs is not None:
        vouched &= refs.is_not_null().to_numpy()
    keys = [cells[name] for name in key_columns]
    if "probabilities" in scores:
        keys.append(pl.Series("likeliest", rounded(scores["probabilities"]).argmax(axis=1)))
        keys.append(pl.Series("count", counts))
    if reader.options.positive is not None and "confidence" in scores:
        keys.append(pl.Series("likely", scores["confidence"] >= 0.5))
    return CheckedCells(vouched, pl.DataFrame([pl.Series("vouched", vouched), *keys]), refs, scores, decided_at, counts)


def rounded(values: Floats) -> Floats:
    """Round as `choose` does. The two agree except near a tie, for which `_class_scores` does not vouch."""
    return np.round(values, DECIMALS)


def each_distinct(column: pl.Series, rule: Callable[[Any], Any], kind: type[pl.DataType]) -> pl.Series:
    """Apply a rule once to each distinct cell. The result is null for a null, and where it raises `ValueError`."""

    def value_of(cell: Any) -> Any:
        try:
            return rule(cell)
        except ValueError:
            return None

    distinct = column.drop_nulls().unique()
    if distinct.is_empty():
        return pl.repeat(None, len(column), dtype=kind, eager=True)
    return column.replace_strict(distinct, pl.Series(list(map(value_of, distinct)), dtype=kind), default=None)


def _numbers(column: pl.Series, reader: RowReader) -> Floats:
    """Return the cells that are plain numbers, and NaN for the others."""
    if column.dtype == pl.Binary:
        return np.array([cell if type(cell := unpacked(packed)) is float else np.nan for packed in column], np.float64)
    if column.dtype != pl.String and not column.dtype.is_numeric():
        return np.full(len(column), np.nan)
    numbers = column.cast(pl.Float64, strict=False)
    if reader.options.missing and column.dtype == pl.String:
        numbers = numbers.set(column.str.strip_chars().is_in(reader.options.missing).fill_null(False), None)
    return np.array(numbers.to_numpy(), np.float64)


def _scores(column: pl.Series, reader: RowReader) -> Floats:
    options, scores = reader.options, _numbers(column, reader)
    is_plain = options.scale is None and not options.percent and not options.words
    others = np.flatnonzero(~((scores >= 0) & (scores <= 1) & is_plain))
    scores[others] = np.nan
    if len(others) and (column.dtype == pl.String or column.dtype.is_numeric()):

        def rule(cell: Any) -> float | None:
            return None if is_blank(cell, options.missing) else read_score(as_text(cell), options)

        scores[others] = each_distinct(column.gather(others), rule, pl.Float64).to_numpy()
    return scores


def _class_scores(cells: pl.DataFrame, place: Place, reader: RowReader) -> tuple[Floats, NDArray[np.int64]]:
    """Return each row's probabilities, which are NaN unless they are vouched for, and how many it has."""
    scale = reader.options.scale
    read, is_log = _numbers if isinstance(scale, str) else _scores, scale in ("log", "logit")
    if place.classes:
        scores = np.column_stack([read(cells[str(column)], reader) for column in place.columns])
        scores[~np.isfinite(scores)] = np.nan
        counts = np.full(cells.height, len(place.columns))
    else:
        lists = cells["probabilities"]
        counts = lists.list.len().fill_null(0).cast(pl.Int64).to_numpy()
        # One long list must not widen every row.
        width = max(1, min(int(counts.max()), int(_MOST_PADDING * counts.mean())))
        fits = (counts > 0) & (counts <= width)
        flat = read(lists.filter(fits).explode(), reader) if fits.any() else np.empty(0)
        scores = np.full((cells.height, width), -np.inf if is_log else 0.0)
        scores[fits[:, None] & (np.arange(width) < counts[:, None])] = np.where(np.isfinite(flat), flat, np.nan)
        scores[~fits] = np.nan
    if scale == "sum":
        scores[scores < 0] = np.nan
        with np.errstate(over="ignore", invalid="ignore"):
            scores /= scores.sum(axis=1, keepdims=True)
    elif is_log:
        with np.errstate(over="ignore"):
            scores = np.exp(scores - scores.max(axis=1, keepdims=True))
        scores /= scores.sum(axis=1, keepdims=True)
    near_a_tie = np.abs(scores * 10**DECIMALS % 1 - 0.5) < _TIE_MARGIN
    scores[near_a_tie.any(axis=1) | (np.abs(scores.sum(axis=1) - 1) > _SAFE_SUM_ERROR)] = np.nan
    return scores, counts


def _times(column: pl.Series, reader: RowReader, field: str, now: int) -> pl.Series:
    read = reader.cell_reader(field, reader.places[field])

    def rule(cell: Any) -> int:
        return now if is_blank(cell, reader.options.missing) else microseconds(_TIME.validate_python(read(cell)))

    return each_distinct(column, rule, pl.Int64).set(column.is_null(), now)


def _plain_names(column: pl.Series, reader: RowReader) -> pl.Series:
    """Return the names that reading would leave as they are, and null for the others."""
    if column.dtype != pl.String and not column.dtype.is_integer():
        return pl.repeat(None, len(column), dtype=pl.String, eager=True)
    name = pl.first().cast(pl.String)
    plain = name.str.len_bytes().is_between(1, limits.NAME_CHARACTERS) & ~name.str.contains(_CHANGED_IN_A_NAME)
    if reader.options.missing:
        plain &= ~name.is_in(reader.options.missing)
    return column.to_frame().select(pl.when(plain).then(name)).to_series()


def _plain_text(cells: pl.DataFrame, column: pl.Series, field: str) -> NDArray[np.bool_]:
    sizes = pl.col(pl.String).str.len_bytes(), pl.col(pl.Binary).bin.size()
    row_bytes = cells.select(pl.sum_horizontal(*sizes)).to_series()
    short = row_bytes <= (limits.NOTE_CHARACTERS if field == "note" else limits.TEXT_BYTES // 2)
    return (short & ~column.str.contains("\0", literal=True).fill_null(False)).to_numpy()


def _refs_from_template(cells: pl.DataFrame, reader: RowReader) -> pl.Series:
    parts = []
    for text, name in _ref_parts(reader):
        parts.append(pl.lit(text))
        if name is not None and (place := reader.place_of(name)):
            parts.append(pl.lit(_plain_names(cells[str(place.columns[0])], reader)))
        elif name is not None:
            parts.append(pl.col(LINE).cast(pl.String) if name == "line" else pl.lit(reader.file_digest()))
    refs = cells.with_columns(ref=pl.concat_str(parts))["ref"]
    return refs.set((refs.str.len_chars() > limits.NAME_CHARACTERS).fill_null(False), None)


def _ref_parts(reader: RowReader) -> list[tuple[str, str | None]]:
    return [] if reader.options.ref is None else template_parts(reader.options.ref)
