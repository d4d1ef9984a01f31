"""Erasing users' text, on request and by age."""

from datetime import timedelta

from hitrate.domain.access import Caller
from hitrate.domain.erasure import Erasure, ErasureRequest, blank
from hitrate.ledger.batch import Batch
from hitrate.ledger.context import Ledger
from hitrate.ledger.writer import Write
from hitrate.store.erasure import drop_old_pages, find_erasable, list_projects_with

# A decision may hold 1 MiB, and a batch has all of its decisions in memory.
_ERASED_AT_ONCE = 200


def erase(ledger: Ledger, caller: Caller, request: ErasureRequest) -> Erasure:
    caller.require("admin")
    erased = _erase(ledger, caller.project, request)
    # Even when nothing matches, since this may be the retry of an erasure that was cut short.
    drop_old_pages(ledger.store, rebuild=True)
    return Erasure(erased=erased)


def erase_expired(ledger: Ledger) -> None:
    """Apply each category's `retain_text_days`, in every project."""
    erased: list[int] = []
    for name, category in ledger.settings.categories.items():
        if category.retain_text_days is not None:
            with ledger.store.reading() as tx:
                projects = list_projects_with(tx, name)
            before = ledger.clock() - timedelta(days=category.retain_text_days)
            erased += [_erase(ledger, project, ErasureRequest(category=name, before=before)) for project in projects]
    if erased:
        drop_old_pages(ledger.store, rebuild=any(erased))


def _erase(ledger: Ledger, project: str, request: ErasureRequest) -> int:
    erased = after_seq = 0
    while True:
        with ledger.store.reading() as tx:
            found = find_erasable(tx, project, request, after_seq, _ERASED_AT_ONCE)
        if not found:
            return erased
        ledger.writer.run(Write(project, _blank_all, [job_id for _, job_id in found]))
        erased, after_seq = erased + len(found), found[-1][0]


def _blank_all(batch: Batch) -> None:
    batch.rewrite(batch.cases)
    for case in batch.cases:
        case.details = blank(case.row, case.details, case.history, batch.now)
