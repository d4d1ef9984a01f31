"""Taking a project out as a file, and putting an archive of one back."""

from collections import Counter
from collections.abc import Generator, Iterable

from hitrate.domain.access import Caller
from hitrate.domain.errors import Conflict
from hitrate.domain.exporting import ArchivedRow, ExportQuery, Manifest, RestoreSummary
from hitrate.files.archives import archive_lines, checksum_of
from hitrate.files.safe_csv import csv_text
from hitrate.ledger.context import Ledger
from hitrate.ledger.learning import catch_up
from hitrate.ledger.outcomes import settle_due
from hitrate.store import export, restore
from hitrate.store.archive import ProjectRows


def export_csv(ledger: Ledger, caller: Caller, query: ExportQuery) -> Generator[bytes]:
    """A row for each decision, with its current outcome. It reads one snapshot, so writes may go on."""
    caller.require("read")
    settle_due(ledger)
    with ledger.store.reading() as tx:
        for piece in csv_text(export.HEADINGS, export.list_cells(tx, caller.project, query)):
            yield piece.encode()


def export_archive(ledger: Ledger, caller: Caller) -> Generator[bytes]:
    """All that `restore_archive` needs to make the project again, from one snapshot."""
    caller.require("admin")
    # A proof that has lapsed is recorded as a restart, which the archive must hold.
    catch_up(ledger, caller.project)
    with ledger.store.reading() as tx:
        rows = ProjectRows(tx, caller.project)
        yield from archive_lines(caller.project, rows.span, rows)


def is_empty(ledger: Ledger, caller: Caller) -> bool:
    caller.require("read")
    with ledger.store.reading() as tx:
        return restore.is_empty(tx, caller.project)


def restore_archive(
    ledger: Ledger, caller: Caller, manifest: Manifest, rows: Iterable[ArchivedRow], *, dry_run: bool = False
) -> RestoreSummary:
    """Whole or not at all. Two histories have no order between them, so the project must be empty."""
    caller.require("admin")
    project = caller.project
    with ledger.store.reading() as tx:
        if not restore.is_empty(tx, project):
            if checksum_of(ProjectRows(tx, project)) != manifest.sha256:
                raise _not_empty(project)
            return RestoreSummary(project, {}, duplicate=True, dry_run=dry_run)
    if dry_run:
        return RestoreSummary(project, dict(Counter(row.table for row in rows)), dry_run=True)
    with restore.reserving(ledger.store, manifest.span) as (tx, after_seq):
        if not restore.is_empty(tx, project):
            raise _not_empty(project)
        counts = restore.insert_project(tx, project, rows, after_seq)
        if restore.has_decisions_after(tx, project, after_seq + manifest.span):
            raise _not_empty(project)
    catch_up(ledger, project)
    return RestoreSummary(project, dict(counts))


def _not_empty(project: str) -> Conflict:
    return Conflict(
        f"The project {project!r} holds other rows than this export, and a restore needs an empty one. "
        "Nothing was changed. Name a new project with --project, or use another database."
    )
