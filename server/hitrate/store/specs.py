"""Declared bin specs."""

from sqlalchemy import bindparam, insert, select, update

from hitrate.domain.rows import NO_OUTCOME
from hitrate.domain.specs import DECILES, Spec
from hitrate.store.database import Transaction
from hitrate.store.tables.decisions import decisions
from hitrate.store.tables.tallies import specs

_DECLARED = (
    select(specs.c.name, specs.c.edges, specs.c.closed, specs.c.declared_at, specs.c.after_seq, specs.c.tallied)
    .where(specs.c.project == bindparam("project"))
    .order_by(specs.c.declared_at, specs.c.name)
)


def read_specs(tx: Transaction, project: str) -> dict[str, Spec]:
    """Return the project's specs by name, with deciles first."""
    rows = tx.execute(_DECLARED, {"project": project})
    return {DECILES.name: DECILES} | {
        row.name: Spec(
            name=row.name,
            edges=tuple(row.edges),
            closed=row.closed,
            declared_at=row.declared_at,
            after_seq=row.after_seq,
            tallied=row.tallied,
        )
        for row in rows
    }


def insert_spec(tx: Transaction, project: str, spec: Spec) -> None:
    values = {name: getattr(spec, name) for name in specs.c.keys() if name != "project"}  # noqa: SIM118
    tx.execute(insert(specs).values(project=project, **values))


def mark_tallied(tx: Transaction, project: str, name: str) -> None:
    tx.execute(update(specs).where(specs.c.project == project, specs.c.name == name).values(tallied=True))


def list_untallied(tx: Transaction) -> list[tuple[str, str]]:
    """The project and name of each spec whose declaration has not finished."""
    rows = tx.execute(select(specs.c.project, specs.c.name).where(~specs.c.tallied))
    return [(row.project, row.name) for row in rows]


def last_seq_with_outcome(tx: Transaction, project: str) -> int:
    query = select(decisions.c.seq).where(decisions.c.project == project, decisions.c.outcome.not_in(NO_OUTCOME))
    return tx.execute(query.order_by(decisions.c.seq.desc()).limit(1)).scalar() or 0
