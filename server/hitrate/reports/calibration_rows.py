"""The part of a report that reads rows. Importing it loads NumPy."""

from collections.abc import Iterator, Mapping
from datetime import datetime

import numpy as np

from hitrate.domain import limits
from hitrate.domain.bins import BinQuery
from hitrate.domain.errors import TooManyTables
from hitrate.reports.bins import Counted, build_tables, read_scope, stored_tallies
from hitrate.reports.models.calibration import ReportTable
from hitrate.reports.queries.scores import Rows, Scan, sorted_by_weight
from hitrate.reports.stats.bin_tables import TableKey
from hitrate.reports.stats.confusion import confusion_of
from hitrate.reports.stats.ranking import merged
from hitrate.reports.stats.report_table import report_table
from hitrate.reports.stats.split_tallies import SplitTallies
from hitrate.reports.stats.verdict import Assessment
from hitrate.store.database import Transaction


def count_and_scan(tx: Transaction, project: str, query: BinQuery, now: datetime) -> tuple[Counted, Scan[TableKey]]:
    """Count the query's tables, and read the scores and labels of their decisions, in one pass over the rows."""
    scope = read_scope(tx, project, query)
    after_seq = 0 if query.exploratory else scope.spec.after_seq
    counts = None if scope.is_tallied else SplitTallies(scope.spec, with_waiting=bool(query.row_splits))
    scan = Scan(tx, scope.series, query, after_seq, scope.key_of, counts=counts)
    if counts is None:
        counted = build_tables(tx, scope, stored_tallies(tx, scope), (), now)
    else:
        counted = build_tables(tx, scope, counts.tallies(), counts.waiting(), now)
    if len(counted.tables) > limits.TABLES:
        raise TooManyTables
    return counted, scan


def complete_tables(tables: Mapping[TableKey, Assessment], scan: Scan[TableKey]) -> Iterator[ReportTable]:
    """Add to each table the figures that need its rows, and take those rows out of `scan`."""
    for key, table in tables.items():
        rows = scan.rows.pop(key, Rows())
        hits, misses = sorted_by_weight(rows.scores, "hit"), sorted_by_weight(rows.scores, "miss")
        others = [
            column.sorted()
            for (outcome, _), column in rows.scores.items()
            if outcome not in ("hit", "miss", "abstained")
        ]
        apart = table.scale == "separation"
        yield report_table(
            table,
            hits=hits,
            misses=misses,
            others=merged(np.empty(0), *others),
            hit_confidences=sorted_by_weight(rows.confidences, "hit") if apart else hits,
            miss_confidences=sorted_by_weight(rows.confidences, "miss") if apart else misses,
            confusion=confusion_of(scan.label_pairs(rows), scan.spellings, np.frombuffer(rows.pair_weights)),
        )
