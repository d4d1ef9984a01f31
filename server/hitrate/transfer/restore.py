"""Putting the export of a project back, whole or not at all, while other projects take writes."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import NoReturn

from hitrate.access.tokens import wait_for_remembered_callers
from hitrate.domain.access import Caller
from hitrate.domain.digests import digest
from hitrate.domain.errors import Conflict, Invalid, TryLater
from hitrate.domain.limits import MIB
from hitrate.domain.text_rules import NO_RULE, TextRule
from hitrate.files.archives import Archive, checksum_of, too_new
from hitrate.files.export_models import ArchivedRow, RestoreSummary, Values
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import bring_up_to_date
from hitrate.ledger.lease_lock import lease_lock
from hitrate.store.database import Transaction
from hitrate.store.hidden_projects import BeingRestored, list_hidden, require_visible
from hitrate.store.recount import recount_cells
from hitrate.store.specs import read_specs
from hitrate.store.tallies import set_repairs
from hitrate.store.text_rules import read_text_rules
from hitrate.transfer.archive_upgrades import filled
from hitrate.transfer.queries import restore
from hitrate.transfer.queries.archive import ARCHIVED, ProjectRows, without_nulls
from hitrate.transfer.queries.archive_rows import RowChecker
from hitrate.transfer.queries.restore import Restore
from hitrate.transfer.restore_rows import ReadTable, rows_to_store

log = logging.getLogger(__name__)

CHARACTERS_A_STEP = MIB
_SERIES_A_STEP = 200


def restore_archive(
    ledger: Ledger,
    caller: Caller,
    archive: Archive,
    *,
    dry_run: bool = False,
    follow: Callable[[Iterable[ArchivedRow]], Iterable[ArchivedRow]] = iter,
) -> RestoreSummary:
    """Restore a project, which must be empty, since two histories have no order between them.

    The rows pass through `follow`, which may show progress.
    """
    caller.require("admin")
    project, read = caller.project, _reader(ledger, archive)
    brought = {values.pop("category"): TextRule(**values) for values in read("text_rules")}
    jobs = list(read("jobs"))
    counts: Counter[str] = Counter()

    def counted_rows(rules: dict[str, TextRule]) -> Iterator[ArchivedRow]:
        for row in follow(rows_to_store(read, rules, ledger.clock())):
            counts[row.table] += 1
            yield row

    with _restore_lock(ledger, project, lambda: log.warning("Waiting for another restore of the project %r", project)):
        _undo(ledger, project)
        with ledger.store.reading() as tx:
            if not restore.is_empty(tx, project):
                if not _holds(tx, project, archive, read):
                    raise _not_empty(project)
                return RestoreSummary(project, {}, duplicate=True, dry_run=dry_run)
            rules = read_text_rules(tx, project)
        rules |= {category: rule.stricter(rules.get(category, NO_RULE)) for category, rule in brought.items()}
        if dry_run:
            for _ in counted_rows(rules):
                pass
        else:
            _store(ledger, project, archive, counted_rows(rules), jobs, brought)
    if not dry_run:
        bring_up_to_date(ledger, project)
    counts.update(jobs=len(jobs), text_rules=len(brought))
    return RestoreSummary(project, {table: counts[table] for table in ARCHIVED if counts[table]}, dry_run=dry_run)


def undo_abandoned_restores(ledger: Ledger) -> None:
    """Remove what a restore stored before its process died. One that is still running is left alone."""
    with ledger.store.reading() as tx:
        hidden = list_hidden(tx)
    for project in hidden:

        def leave(project: str = project) -> NoReturn:
            raise BeingRestored(project)

        with suppress(BeingRestored), _restore_lock(ledger, project, leave):
            _undo(ledger, project)


def require_restored(ledger: Ledger, project: str) -> None:
    """Refuse a project whose restore has not finished. This is for callers with no token, whose check does the same."""
    with ledger.store.reading_unqueued() as tx:
        require_visible(tx, project)


def _restore_lock(ledger: Ledger, project: str, on_wait: Callable[[], None]) -> AbstractContextManager[None]:
    return lease_lock(ledger, "", digest("restore", project), on_wait)


def _reader(ledger: Ledger, archive: Archive) -> ReadTable:
    if archive.manifest.revision > ledger.revision:
        raise too_new(f"schema {archive.manifest.revision}", f"schemas up to {ledger.revision}")
    if unknown := archive.tables - set(ARCHIVED):
        raise Invalid(f"The export has a table {min(unknown)!r} that this hitrate does not know. Upgrade hitrate.")
    with ledger.store.reading() as tx:
        checker = RowChecker(tx, archive.manifest)

    def read(table: str) -> Iterator[Values]:
        return filled(archive.manifest.revision, table, checker.checked(table, archive.rows(table)), read)

    return read


def _holds(tx: Transaction, project: str, archive: Archive, read: ReadTable) -> bool:
    """Tell whether the project was restored from this archive, or has the very rows that it has."""
    if restore.restored_checksum(tx, project) == archive.manifest.sha256:
        return True
    # The server works standings out from the other rows, and each release writes them in its own shape.
    tables = [table for table in ARCHIVED if table not in ("text_rules", "standings")]
    archived = (without_nulls(table, values) for table in tables for values in read(table))
    return checksum_of(archived) == checksum_of(row for row in ProjectRows(tx, project) if row.table in tables)


def _store(
    ledger: Ledger,
    project: str,
    archive: Archive,
    rows: Iterable[ArchivedRow],
    jobs: list[Values],
    rules: dict[str, TextRule],
) -> None:
    with ledger.store.writing() as tx:
        attempt = restore.begin(tx, project, archive.manifest, ledger.clock())
        if not restore.is_empty(tx, project):
            raise _not_empty(project)
    steps = _Steps(ledger, attempt)
    try:
        wait_for_remembered_callers()
        with steps.writing() as tx:
            # A policy or a spec that came during the wait is the user's, and an undo would remove it.
            if taken := not restore.is_empty(tx, project):
                restore.abandon(tx, attempt)
        if taken:
            raise _not_empty(project)
        for some in _in_steps(archive, rows):
            with steps.writing() as tx:
                restore.insert_archived(tx, attempt, some)
        _count_tallies(ledger, attempt, steps)
        with steps.writing() as tx:
            restore.finish(tx, attempt, jobs, rules)
    except BaseException:
        # If the database is away, a server or the next command undoes it.
        with suppress(TryLater):
            _remove(ledger, attempt)
        raise


def _in_steps(archive: Archive, rows: Iterable[ArchivedRow]) -> Iterator[list[ArchivedRow]]:
    some: list[ArchivedRow] = []
    start = archive.characters_read
    for row in rows:
        some.append(row)
        if archive.characters_read - start >= CHARACTERS_A_STEP:
            yield some
            some, start = [], archive.characters_read
    yield some


class _Steps:
    """Opens the transactions of one attempt. On SQLite they hold the write lock for at most half of the time."""

    def __init__(self, ledger: Ledger, attempt: Restore) -> None:
        self._store, self._attempt = ledger.store, attempt
        self._next_at = 0.0

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        if not self._store.is_postgres:
            # SQLite keeps no queue for the lock: other writers poll, and get it only if they find it free.
            time.sleep(max(0.0, self._next_at - time.monotonic()))
        with self._store.writing() as tx:
            began = time.monotonic()
            restore.hold(tx, self._attempt)
            yield tx
        self._next_at = time.monotonic() + (time.monotonic() - began)


def _count_tallies(ledger: Ledger, attempt: Restore, steps: _Steps) -> None:
    series_ids = list(attempt.series_ids.values())
    with ledger.store.reading() as tx:
        specs = read_specs(tx, attempt.project)
    for spec in specs.values():
        for start in range(0, len(series_ids), _SERIES_A_STEP):
            some = series_ids[start : start + _SERIES_A_STEP]
            with ledger.store.reading() as tx:
                counted = recount_cells(tx, some, spec)
            with steps.writing() as tx:
                set_repairs(tx, some, spec.name, counted)


def _undo(ledger: Ledger, project: str) -> None:
    """Remove an unfinished restore, if there is one. The caller holds the project's restore lock."""
    if attempt := ledger.store.write(lambda tx: restore.take_over(tx, project)):
        log.warning("Undoing a restore of the project %r that did not finish", project)
        _remove(ledger, attempt)


def _remove(ledger: Ledger, attempt: Restore) -> None:
    steps = _Steps(ledger, attempt)
    # A conflict means that the attempt has ended, or that another process is removing its rows.
    with suppress(Conflict):
        while True:
            with steps.writing() as tx:
                if not restore.remove_some(tx, attempt):
                    return restore.abandon(tx, attempt)


def _not_empty(project: str) -> Conflict:
    return Conflict(
        f"The project {project!r} holds other rows than this export, and a restore needs an empty one. "
        "Nothing was changed. Name a new project with --project, or use another database."
    )
