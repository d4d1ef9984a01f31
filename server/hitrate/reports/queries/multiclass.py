"""The probabilities that a query covers, read a little at a time into each table's sums."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from sqlalchemy import ColumnElement, Select, Text, case, cast, func, select

from hitrate.domain.bins import BinQuery
from hitrate.domain.decisions import label_of, options_of
from hitrate.domain.rows import Details, Series
from hitrate.domain.spans import Span
from hitrate.domain.specs import Spec
from hitrate.reports.models.multiclass import Multiclass
from hitrate.reports.stats.multiclass import MOST_CURVES, OUTSIDE, UNKNOWN, ClassSums
from hitrate.store.database import Transaction
from hitrate.store.option_lists import StoredOptions, read_list
from hitrate.store.selection import WEIGHT, between, in_series, select_decisions
from hitrate.store.tables.decisions import decisions, details

Key = TypeVar("Key", bound=Hashable)
_Labels = tuple[str | None, ...] | None

NUMBERS_PER_QUERY = 400_000
_GROUPS_AT_ONCE = 500
_LISTS_REMEMBERED = 32
# Longer options are the answers to one question and no classes, and reading them would take memory without bound.
_LONGEST_OPTIONS_CHARACTERS = 16_000
_COUNTED = (decisions.c.outcome.in_(("hit", "miss")), decisions.c.option_count.is_not(None), decisions.c.owed)


def read_multiclass(
    tx: Transaction,
    series: Mapping[int, Series],
    spec: Spec,
    query: BinQuery,
    key_of: Callable[[int, tuple[str | None, ...]], Key],
    table_count: int,
) -> dict[Key, Multiclass | None]:
    """Return the figures over all classes for each table, of `table_count`, whose decisions have probabilities."""
    # Probabilities always give a separation, so no other series has any.
    series_ids = [series_id for series_id, name in series.items() if name.scale == "separation"]
    if not series_ids:
        return {}
    row = decisions.c
    extent = select(func.min(row.seq), func.max(row.seq), func.max(row.option_count)).where(
        in_series(tx, series_ids),
        row.seq > (0 if query.exploratory else spec.after_seq),
        *between(query.since, query.until),
        *_COUNTED,
    )
    first, last, most_options = tx.execute(extent).one()
    if first is None:
        return {}
    sums: dict[Key, ClassSums] = defaultdict(lambda: ClassSums(spec, curves=table_count * most_options <= MOST_CURVES))

    @lru_cache(_LISTS_REMEMBERED)
    def labels_of(options: str | None, list_key: str | None) -> _Labels:
        if list_key is not None:
            return _labels(read_list(tx, list_key))
        return None if options is None else _labels(json.loads(options))

    step = NUMBERS_PER_QUERY // most_options
    for start in range(first, last + 1, step):
        groups = _groups(tx, series_ids, query, (start, start + step - 1))
        with tx.execute(groups, execution_options={"yield_per": _GROUPS_AT_ONCE}) as found:
            for part in found.partitions():
                _add(part, lambda series_id, split: sums[key_of(series_id, split)], labels_of)
    return {key: table.result() for key, table in sums.items()}


def _groups(tx: Transaction, series_ids: Collection[int], query: BinQuery, span: Span) -> Select[*tuple[Any, ...]]:
    """Select the probabilities as one text for each group of rows that share a table, options, answer and weight."""
    row, detail = decisions.c, details.alias("scored")
    options = cast(detail.c.options, Text)
    columns: list[ColumnElement[Any]] = [
        cast(detail.c.probabilities, Text).label("probabilities"),
        row.series_id,
        case((func.length(options) <= _LONGEST_OPTIONS_CHARACTERS, options)).label("options"),
        detail.c.option_list,
        row.option_count,
        func.coalesce(row.best_index, case((row.outside_options, OUTSIDE), else_=UNKNOWN)).label("answer"),
        WEIGHT.label("weight"),
    ]
    rows = (
        select_decisions(tx, series_ids, query, *columns, span=span)
        .join(detail, (detail.c.seq == row.seq) & detail.c.seq.between(*span))
        .where(*_COUNTED, detail.c.probabilities.is_not(None))
    )
    probabilities, *keys = rows.subquery().c
    return select(func.count(), func.aggregate_strings(probabilities, ","), *keys).group_by(*keys)


def _add(
    groups: Iterable[Any],
    sums_of: Callable[[int, tuple[str | None, ...]], ClassSums],
    labels_of: Callable[[str | None, str | None], _Labels],
) -> None:
    """Add the groups to their tables' sums, joining those that can be counted in one call."""
    joined: dict[tuple[ClassSums, _Labels, int], list[tuple[int, str, int, float]]] = defaultdict(list)
    for count, probabilities, series_id, options, list_key, option_count, answer, weight, *split in groups:
        sums = sums_of(series_id, tuple(split))
        labels = labels_of(options, list_key) if sums.wants_labels else None
        joined[sums, labels, option_count].append((count, probabilities, answer, weight))
    for (sums, labels, option_count), pieces in joined.items():
        counts, texts, answers, weights = zip(*pieces, strict=True)
        numbers = np.fromstring(",".join(texts).replace("[", "").replace("]", ""), sep=",")
        sums.add(numbers.reshape(-1, option_count), np.repeat(answers, counts), labels, np.repeat(weights, counts))


def _labels(stored: StoredOptions) -> _Labels:
    options = options_of(Details(options=stored))
    return tuple(label_of(options, index) for index in range(len(options)))
