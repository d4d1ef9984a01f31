"""The probabilities that a query covers, read a little at a time into each table's sums."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from sqlalchemy import Select, Text, case, cast, func, select

from hitrate.domain.bins import BinQuery
from hitrate.domain.decisions import label_of, options_of
from hitrate.domain.rows import Details, Series
from hitrate.domain.spans import Span
from hitrate.domain.specs import Spec
from hitrate.reports.models.multiclass import Multiclass
from hitrate.reports.stats.bin_tables import TableKey, table_key
from hitrate.reports.stats.multiclass import OUTSIDE, UNKNOWN, ClassSums
from hitrate.store.database import Transaction
from hitrate.store.decisions import last_seq
from hitrate.store.selection import select_decisions
from hitrate.store.tables.decisions import decisions, details

ROWS_AT_ONCE = 50_000
_GROUPS_AT_ONCE = 500
# Longer options are the answers to one question and no classes, and reading them would take memory without bound.
_LONGEST_OPTIONS_CHARACTERS = 16_000

_Labels = tuple[str | None, ...] | None


def read_multiclass(
    tx: Transaction, series: Mapping[int, Series], spec: Spec, query: BinQuery
) -> dict[TableKey, Multiclass | None]:
    """Return the figures over all classes, for each table whose decisions have probabilities."""
    # Probabilities always give a separation, so no other series has any.
    wanted = {series_id: name for series_id, name in series.items() if name.scale == "separation"}
    sums: dict[TableKey, ClassSums] = defaultdict(lambda: ClassSums(spec))
    after_seq = 0 if query.exploratory else spec.after_seq
    for first in range(after_seq + 1, last_seq(tx) + 1 if wanted else 0, ROWS_AT_ONCE):
        groups = _groups(tx, wanted, query, (first, first + ROWS_AT_ONCE - 1))
        with tx.execute(groups, execution_options={"yield_per": _GROUPS_AT_ONCE}) as found:
            for part in found.partitions():
                _add(part, sums, wanted, query)
    return {key: table.result() for key, table in sums.items()}


def _groups(tx: Transaction, series: Mapping[int, Series], query: BinQuery, span: Span) -> Select[*tuple[Any, ...]]:
    """Select the probabilities as one text for each group of rows that share their table, options and answer."""
    row, detail = decisions.c, details.alias("scored")
    options = cast(detail.c.options, Text)
    rows = (
        select_decisions(
            tx,
            series.keys(),
            query,
            cast(detail.c.probabilities, Text).label("probabilities"),
            row.series_id,
            case((func.length(options) <= _LONGEST_OPTIONS_CHARACTERS, options)).label("options"),
            func.coalesce(row.best_index, case((row.outside_options, OUTSIDE), else_=UNKNOWN)).label("answer"),
            row.option_count,
            span=span,
        )
        .join(detail, (detail.c.seq == row.seq) & detail.c.seq.between(*span))
        .where(row.outcome.in_(("hit", "miss")), detail.c.probabilities.is_not(None))
        .subquery()
    )
    probabilities, *keys = rows.c
    return select(func.count(), func.aggregate_strings(probabilities, ","), *keys).group_by(*keys)


def _add(
    groups: Iterable[Any], sums: Mapping[TableKey, ClassSums], series: Mapping[int, Series], query: BinQuery
) -> None:
    """Add the groups to their tables' sums, joining those that can be counted in one call."""
    joined: dict[tuple[TableKey, _Labels, int], list[tuple[int, str, int]]] = defaultdict(list)
    for count, probabilities, series_id, options, answer, option_count, *split in groups:
        key = table_key(series[series_id], tuple(split), query)
        labels = _labels(options) if options is not None and sums[key].wants_labels else None
        joined[key, labels, option_count].append((count, probabilities, answer))
    for (key, labels, option_count), pieces in joined.items():
        counts, texts, answers = zip(*pieces, strict=True)
        numbers = np.fromstring(",".join(texts).replace("[", "").replace("]", ""), sep=",")
        sums[key].add(numbers.reshape(-1, option_count), np.repeat(answers, counts), labels)


def _labels(stored: str) -> _Labels:
    options = options_of(Details(options=json.loads(stored)))
    return tuple(label_of(options, index) for index in range(len(options)))
