"""The part of a report that reads rows. Importing it loads NumPy."""

from collections.abc import Iterator, Mapping

from hitrate.domain.bins import BinQuery
from hitrate.reports.bins import Counted
from hitrate.reports.models.calibration import ReportTable
from hitrate.reports.queries.scores import Rows, Scan
from hitrate.reports.stats.bin_tables import TableKey, table_key
from hitrate.reports.stats.confusion import confusion_of
from hitrate.reports.stats.ranking import merged
from hitrate.reports.stats.report_table import report_table
from hitrate.reports.stats.verdict import Assessment
from hitrate.store.database import Transaction


def scan_rows(tx: Transaction, counted: Counted, query: BinQuery) -> Scan[TableKey]:
    """Read the scores and labels of every decision in the counted tables."""
    series = counted.series
    after_seq = 0 if query.exploratory else counted.spec.after_seq
    return Scan(tx, series, query, after_seq, lambda series_id, split: table_key(series[series_id], split, query))


def complete_tables(tables: Mapping[TableKey, Assessment], scan: Scan[TableKey]) -> Iterator[ReportTable]:
    """Add to each table the figures that need its rows, and take those rows out of `scan`."""
    for key, table in tables.items():
        rows = scan.rows.pop(key, Rows())
        hits, misses = rows.scores["hit"].sorted(), rows.scores["miss"].sorted()
        apart = table.scale == "separation"
        yield report_table(
            table,
            hits=hits,
            misses=misses,
            others=merged(rows.scores["pending"].sorted(), rows.scores["void"].sorted()),
            hit_confidences=rows.confidences["hit"].sorted() if apart else hits,
            miss_confidences=rows.confidences["miss"].sorted() if apart else misses,
            confusion=confusion_of(scan.label_pairs(rows), scan.spellings),
        )
