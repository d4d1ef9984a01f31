"""The policy's versions, and the restarts of its proofs."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, fields

from sqlalchemy import Select, insert, select

from hitrate.policy.rules import DEFAULT_POLICY, Policy
from hitrate.policy.state import Restart
from hitrate.store.bulk import in_values
from hitrate.store.database import Transaction
from hitrate.store.tables.policy import policies, restarts


def _versions(project: str) -> Select[*tuple[object, ...]]:
    columns = [policies.c[field.name] for field in fields(Policy)]
    return select(*columns).where(policies.c.project == project).order_by(policies.c.version.desc())


def read_policy(tx: Transaction, project: str) -> Policy:
    """Reads the version of the project's policy that is in force."""
    row = tx.execute(_versions(project).limit(1)).first()
    return Policy(**row._mapping) if row else DEFAULT_POLICY


def find_policy(tx: Transaction, project: str, version: int) -> Policy | None:
    """Reads one version of the policy, or returns `None` if there is no such version.

    A version never changes, so each connection remembers the last that it read for a project.
    """
    if version == 0:
        return DEFAULT_POLICY
    known: Policy | None = tx.info.get(("policy", project))
    if known is None or known.version != version:
        row = tx.execute(_versions(project).where(policies.c.version == version)).first()
        known = tx.info["policy", project] = Policy(**row._mapping) if row else None
    return known


def insert_policy(tx: Transaction, project: str, policy: Policy) -> None:
    tx.execute(insert(policies).values(project=project, **asdict(policy)))


def read_restarts(tx: Transaction, series_ids: Collection[int], limit: int | None = None) -> list[Restart]:
    """Reads the series' restarts and lapses, newest first."""
    columns = [restarts.c[field.name] for field in fields(Restart)]
    query = select(*columns).where(in_values(tx, restarts.c.series_id, series_ids)).order_by(restarts.c.id.desc())
    return [Restart(**row._mapping) for row in tx.execute(query.limit(limit))]


def insert_restarts(tx: Transaction, rows: Sequence[Restart]) -> None:
    if rows:
        tx.execute(insert(restarts), [asdict(row) for row in rows])
