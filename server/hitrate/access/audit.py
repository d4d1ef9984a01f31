"""The audit log. An entry is never erased, so it holds no secret and no text of a decision."""

from datetime import datetime

from pydantic_core import to_jsonable_python

from hitrate.access.audit_models import AuditAction, AuditLog, AuditQuery
from hitrate.access.queries import audit_entries
from hitrate.domain.access import Caller
from hitrate.domain.erasure import ErasureRequest
from hitrate.ledger.context import Ledger
from hitrate.store.database import Transaction


def audit(tx: Transaction, caller: Caller, action: AuditAction, now: datetime, /, **details: object) -> int:
    """Add an entry in the transaction that makes the change, and return its id. A detail of `None` is left out."""
    given = {name: value for name, value in details.items() if value is not None}
    return audit_entries.insert_entry(tx, caller, action, now, to_jsonable_python(given))


def audit_erasure(
    tx: Transaction, caller: Caller, request: ErasureRequest, now: datetime, erased: int, entry_id: int | None
) -> int:
    """Note how many decisions an erasure has reached, in one entry for all its batches, and return the entry's id.

    Only the names of the filter's fields are kept, since a value or a metadata key may identify someone.
    """
    details = {"filtered_by": [name for name, value in request if value], "erased": erased}
    if entry_id is None:
        return audit(tx, caller, "text_erased", now, **details)
    audit_entries.replace_details(tx, entry_id, details)
    return entry_id


def read_audit_log(ledger: Ledger, caller: Caller, query: AuditQuery) -> AuditLog:
    caller.require("admin")
    with ledger.store.reading() as tx:
        found = audit_entries.list_entries(tx, caller.project, query, query.limit + 1)
    return AuditLog(entries=found[: query.limit], more=len(found) > query.limit)


def total_audit_entries(ledger: Ledger, caller: Caller, query: AuditQuery) -> int:
    """Count the entries that match the query's filters, on all of its pages."""
    caller.require("admin")
    with ledger.store.reading() as tx:
        return audit_entries.count_entries(tx, caller.project, query)
