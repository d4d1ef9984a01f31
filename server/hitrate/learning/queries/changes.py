"""Reading the changes to a category's examples, by which a process catches up."""

from dataclasses import fields
from typing import NamedTuple

from sqlalchemy import bindparam, case, select

from hitrate.domain.examples import Example
from hitrate.store.database import Transaction
from hitrate.store.hidden_projects import is_visible
from hitrate.store.tables.decisions import decisions
from hitrate.store.tables.examples import examples

_row = examples.c
# Most of a row's bytes are of no use until it has an answer.
_IF_ANSWERED = {name: case((_row.answer_key.is_not(None), _row[name])) for name in ("vector", "candidates")}
_CHANGED = (
    select(
        select(decisions.c.job_id).where(decisions.c.seq == _row.seq).scalar_subquery(),
        _row.vector.is_(None),
        *(_IF_ANSWERED.get(field.name, _row[field.name]) for field in fields(Example)),
    )
    .where(_row.category == bindparam("category"), _row.project == bindparam("project"))
    .where(_row.revision > bindparam("after"), is_visible(_row.project))
    .order_by(_row.revision)
    .limit(bindparam("limit"))
)


class Change(NamedTuple):
    job_id: str
    erased: bool
    example: Example
    """Without its vector unless it has an answer."""


def list_changes(tx: Transaction, project: str, category: str, after: int, limit: int) -> list[Change]:
    """Return the examples whose revision is past `after`, in the order in which they changed."""
    rows = tx.execute(_CHANGED, {"project": project, "category": category, "after": after, "limit": limit})
    return [Change(job_id, erased, Example(*values)) for job_id, erased, *values in rows]
