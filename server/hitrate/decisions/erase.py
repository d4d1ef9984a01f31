"""Erasing users' text, on request and by age."""

from collections import defaultdict
from datetime import datetime

from hitrate.access.audit import audit_erasure
from hitrate.decisions.queries import retention
from hitrate.decisions.queries.erasure import find_erasable
from hitrate.decisions.text_rules import show_text_rules
from hitrate.domain.access import Caller
from hitrate.domain.erasure import Erasure, ErasureRequest
from hitrate.ledger.batch import Batch
from hitrate.ledger.context import Ledger
from hitrate.ledger.writer import Write
from hitrate.store.scrub import scrub

# A decision may hold 1 MiB, and a batch has all of its decisions in memory.
_ERASED_AT_ONCE = 200


def erase(ledger: Ledger, caller: Caller, request: ErasureRequest) -> Erasure:
    """Erase the text of every decision that matches, and leave no scrap of it in a SQLite file."""
    caller.require("admin")
    erased = after_seq = 0
    entry_id = None
    while True:
        with ledger.store.reading() as tx:
            found = find_erasable(tx, caller.project, request, after_seq, _ERASED_AT_ONCE)
        erased += len(found)
        if found or entry_id is None:
            job_ids = [job_id for _, job_id in found]
            entry_id = ledger.writer.run(_audited_erasure(caller, request, job_ids, erased, entry_id))
        if not found:
            break
        after_seq = found[-1][0]
    # Even when nothing matches, since this may be the retry of an erasure that was cut short.
    scrub(ledger.store, ledger.clock(), urgent=True)
    return Erasure(erased=erased)


def erase_expired(ledger: Ledger) -> None:
    """Erase the text that is older than its category's `retain_text_days`, in every project."""
    now = ledger.clock()
    cutoffs = {
        key: before for key, rule in show_text_rules(ledger.store).items() if (before := rule.expired_before(now))
    }
    retention.list_new_decisions(ledger.store, sorted({category for _, category in cutoffs}))
    for (project, category), before in cutoffs.items():
        while _erase_some_expired(ledger, project, category, before):
            pass
    scrub(ledger.store, ledger.clock(), urgent=False)


def _erase_some_expired(ledger: Ledger, project: str, category: str, before: datetime) -> bool:
    """Erase one batch, and tell whether there was any."""
    with ledger.store.reading() as tx:
        found = retention.find_expired(tx, project, category, before, _ERASED_AT_ONCE)
    job_ids: dict[str, list[str]] = defaultdict(list)
    for _, found_in, job_id in found:
        job_ids[found_in] += [job_id] if job_id else []
    for found_in, expired in job_ids.items():
        ledger.writer.run(_erasure(found_in, expired))
    if found:
        ledger.store.write(lambda tx: retention.unlist(tx, [seq for seq, _, _ in found]))
    return bool(found)


def _audited_erasure(
    caller: Caller, request: ErasureRequest, job_ids: list[str], erased: int, entry_id: int | None
) -> Write[int]:
    """Build the write that erases one batch and notes it in the audit log. It gives the id of the entry."""
    erasure = _erasure(caller.project, job_ids)

    def apply(batch: Batch) -> int:
        erasure.apply(batch)
        return audit_erasure(batch.tx, caller, request, batch.now, erased, entry_id)

    return Write(caller.project, apply, job_ids)


def _erasure(project: str, job_ids: list[str]) -> Write[None]:
    """Build the write that erases these decisions' text, and not that of others which share its batch."""
    return Write(
        project,
        lambda batch: batch.erase([staged for job_id in job_ids if (staged := batch.by_job_id.get(job_id))]),
        job_ids,
    )
