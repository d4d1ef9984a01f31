"""Taking a project out as a file."""

from collections.abc import Generator

from hitrate.domain.access import Caller
from hitrate.files.archives import archive_lines
from hitrate.files.export_models import ExportQuery
from hitrate.files.safe_csv import csv_text
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import read_current
from hitrate.transfer.queries import csv_rows, restore
from hitrate.transfer.queries.archive import ProjectRows


def export_csv(ledger: Ledger, caller: Caller, query: ExportQuery) -> Generator[bytes]:
    """Yield CSV with a row for each decision and its current outcome. It reads a snapshot, so writes may go on."""
    caller.require("read")
    with read_current(ledger, caller.project, "rows") as tx:
        for piece in csv_text(csv_rows.HEADINGS, csv_rows.list_cells(tx, caller.project, query)):
            yield piece.encode()


def export_archive(ledger: Ledger, caller: Caller) -> Generator[bytes]:
    """Yield all that `restore_archive` needs to make the project again, from one snapshot."""
    caller.require("admin")
    # A proof that has lapsed is recorded as a restart, which the archive must hold.
    with read_current(ledger, caller.project) as tx:
        rows = ProjectRows(tx, caller.project)
        yield from archive_lines(caller.project, ledger.revision, rows.span, rows)


def is_empty(ledger: Ledger, caller: Caller) -> bool:
    caller.require("read")
    with ledger.store.reading() as tx:
        return restore.is_empty(tx, caller.project)
