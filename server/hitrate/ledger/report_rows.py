"""The part of a report that reads rows. Importing it loads NumPy."""

from collections.abc import Iterator, Mapping

from hitrate.domain.bins import BinQuery
from hitrate.domain.report import ReportTable
from hitrate.ledger.bins import Counted
from hitrate.stats.assessment import Assessment
from hitrate.stats.confusion import confusion_of
from hitrate.stats.ranking import merged
from hitrate.stats.report import report_table
from hitrate.stats.tables import TableKey, table_key
from hitrate.store.database import Transaction
from hitrate.store.scan import Rows, Scan


def scan_rows(tx: Transaction, counted: Counted, query: BinQuery) -> Scan[TableKey]:
    series = counted.series
    after_seq = 0 if query.exploratory else counted.spec.after_seq
    return Scan(tx, series, query, after_seq, lambda series_id, split: table_key(series[series_id], split, query))


def complete_tables(tables: Mapping[TableKey, Assessment], scan: Scan[TableKey]) -> Iterator[ReportTable]:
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
