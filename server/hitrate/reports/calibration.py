"""The calibration report, and the part of it that needs no row read."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from hitrate.domain.access import Caller
from hitrate.domain.bins import BinQuery
from hitrate.domain.errors import Overloaded
from hitrate.grades.compare import compare_graders
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import read_current
from hitrate.reports.bins import Counted
from hitrate.reports.figures_scope import require_tables, visible_part
from hitrate.reports.models.calibration import Report
from hitrate.reports.stances import read_stances
from hitrate.reports.stats.bin_tables import TableKey
from hitrate.reports.stats.verdict import Assessment, assess

# A report holds its scores in memory, which all of a process's ledgers share.
_REPORT_SLOTS = threading.BoundedSemaphore(2)
_SLOT_WAIT_SECONDS = 15


def assess_counted(counted: Counted) -> dict[TableKey, Assessment]:
    """Add to each table its verdict and the other figures that need only tallies."""
    return {key: assess(table, counted.tallies[key]) for key, table in counted.tables.items()}


def report(ledger: Ledger, caller: Caller, query: BinQuery) -> Report:
    """Make the calibration report. It reads every row that the query covers, from one snapshot."""
    require_tables(caller, query)
    # Imported here so that a server that makes no report never loads NumPy.
    from hitrate.reports.calibration_rows import complete_tables, count_and_scan
    from hitrate.reports.queries.multiclass import read_multiclass

    with report_slot():
        with read_current(ledger, caller.project) as tx:
            counted, scan = count_and_scan(tx, caller.project, query, ledger.clock())
            multiclass = read_multiclass(tx, counted.series, counted.spec, query, counted.key_of, len(counted.tables))
            stances = read_stances(tx, counted, scan.series_with_stances)
            graders = compare_graders(tx, caller.project, counted.series.keys(), query)
        tables = list(complete_tables(assess_counted(counted), scan))
    for key, table in zip(counted.tables, tables, strict=True):
        table.multiclass, table.stances = multiclass.get(key), stances.get(key, [])
    tables = [visible_part(caller, table) for table in tables]
    return Report(spec=counted.spec.name, exploratory=query.exploratory, tables=tables, graders=graders)


@contextmanager
def report_slot() -> Iterator[None]:
    """Wait until few enough reports are being made, or raise `Overloaded`."""
    if not _REPORT_SLOTS.acquire(timeout=_SLOT_WAIT_SECONDS):
        raise Overloaded("Other reports are being made.", 5)
    try:
        yield
    finally:
        _REPORT_SLOTS.release()
