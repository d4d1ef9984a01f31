"""The decisions that were imported with no ref of their own."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import ColumnElement, and_, func, select

from hitrate.domain.rows import Decision
from hitrate.store.database import Transaction
from hitrate.store.decisions import DECISION_COLUMNS
from hitrate.store.option_lists import OPTIONS
from hitrate.store.tables.decisions import decisions, details, outcomes
from hitrate.transfer.queries.csv_rows import stream
from hitrate.transfer.row_traits import MadeRef, RowTraits, read_made_ref, traits_of


def has_rows_without_refs(tx: Transaction, project: str) -> bool:
    return tx.execute(select(decisions.c.seq).where(_may_have_made_ref(project)).limit(1)).first() is not None


def list_rows_without_refs(tx: Transaction, project: str) -> Iterator[tuple[str, MadeRef, RowTraits]]:
    """Yield each decision imported with no ref, with the outcome that a file, and nobody else, last gave it."""
    other = outcomes.alias()
    last_imported = select(func.max(other.c.position)).where(
        other.c.seq == decisions.c.seq, other.c.token_name == decisions.c.token_name, other.c.result.is_not(None)
    )
    imported = and_(outcomes.c.seq == decisions.c.seq, outcomes.c.position == last_imported.scalar_subquery())
    rest: list[ColumnElement[Any]] = [OPTIONS, *details.c["metadata", "erased_at"]]
    rest += outcomes.c["result", "text_digest"]
    query = (
        select(*DECISION_COLUMNS, *rest)
        .select_from(decisions.outerjoin(details, details.c.seq == decisions.c.seq).outerjoin(outcomes, imported))
        .where(_may_have_made_ref(project))
        .order_by(decisions.c.seq)
    )
    for *columns, options, metadata, erased_at, result, text_digest in stream(tx, query):
        row = Decision(*columns)
        if row.ref and (made := read_made_ref(row.ref)):
            yield row.ref, made, traits_of(row, options, metadata, result, text_digest, erased=erased_at is not None)


def _may_have_made_ref(project: str) -> ColumnElement[bool]:
    return and_(decisions.c.project == project, decisions.c.source == "import", decisions.c.ref.like("_" * 16 + ":%"))
