"""The rows of the audit log."""

from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import ColumnElement, func, insert, select, update

from hitrate.access.audit_models import AuditEntry, AuditQuery
from hitrate.domain.access import Caller
from hitrate.store.database import Transaction
from hitrate.store.tables.tokens import audit_entries


def insert_entry(tx: Transaction, caller: Caller, action: str, now: datetime, details: Mapping[str, object]) -> int:
    new = insert(audit_entries).values(project=caller.project, at=now, actor=caller.name, action=action)
    return int(tx.execute(new.values(details=details).returning(audit_entries.c.id)).scalar_one())


def replace_details(tx: Transaction, entry_id: int, details: Mapping[str, object]) -> None:
    tx.execute(update(audit_entries).where(audit_entries.c.id == entry_id).values(details=details))


def list_entries(tx: Transaction, project: str, query: AuditQuery, limit: int) -> list[AuditEntry]:
    conditions = _matching(project, query)
    if query.before is not None:
        conditions.append(audit_entries.c.id < query.before)
    rows = select(audit_entries).where(*conditions).order_by(audit_entries.c.id.desc()).limit(limit)
    return [AuditEntry.model_validate(dict(row)) for row in tx.execute(rows).mappings()]


def count_entries(tx: Transaction, project: str, query: AuditQuery) -> int:
    return tx.execute(select(func.count()).where(*_matching(project, query))).scalar_one()


def _matching(project: str, query: AuditQuery) -> list[ColumnElement[bool]]:
    wanted = {"project": project, "action": query.action, "actor": query.actor}
    return [audit_entries.c[name] == value for name, value in wanted.items() if value is not None]
