"""Every decision of a project with its current outcome, as the cells of a table."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Boolean, Executable, Row, case, select, type_coerce

from hitrate.files.export_models import ExportQuery
from hitrate.store.database import Transaction
from hitrate.store.option_lists import OPTIONS
from hitrate.store.outcomes import IS_CURRENT_ENTRY
from hitrate.store.selection import between
from hitrate.store.tables.decisions import decisions, details, outcomes

# A row may hold a MiB of text.
_ROWS_AT_ONCE = 200
_STANCE_IS_KNOWN = (decisions.c.stance != "unknown") & details.c.answer.is_not(None)
# With no answer to abstain in, an import would count the row as a hit or a miss.
_COUNTS = (outcomes.c.result != "void") & ((decisions.c.outcome != "abstained") | details.c.answer.is_not(None))
_COLUMNS = (
    *decisions.c["job_id", "ref", "status", "category", "judge"],
    case((decisions.c.signal.startswith("agreement:"), "agreement"), else_=decisions.c.signal).label("signal"),
    decisions.c.decided_at,
    details.c.task,
    OPTIONS,
    *decisions.c["choice", "confidence", "separation"],
    *details.c["probabilities", "rationale", "metadata"],
    *decisions.c["trace", "step", "source", "action", "calibrated", "taken", "outcome"],
    type_coerce(case((_COUNTS, outcomes.c.result == "hit")), Boolean).label("correct"),
    outcomes.c.best,
    type_coerce(case((outcomes.c.void, outcomes.c.void)), Boolean).label("void"),
    *outcomes.c["occurred_at", "settles_at", "note"],
    *decisions.c["version", "owed", "spot_check", "chance"],
    *details.c["answer", "samples"],
    *(
        type_coerce(case((_STANCE_IS_KNOWN, decisions.c.stance == name)), Boolean).label(name)
        for name in ("hedged", "abstained")
    ),
    *details.c["input_tokens", "output_tokens", "latency_ms"],
    *decisions.c["item", "role", "parent"],
)
HEADINGS = tuple(column.name for column in _COLUMNS)


def stream(tx: Transaction, query: Executable) -> Iterator[Row[*tuple[Any, ...]]]:
    """Yield the rows of a query, with only a few in memory at once."""
    with tx.execute(query, execution_options={"yield_per": _ROWS_AT_ONCE}) as rows:
        yield from rows


def list_cells(tx: Transaction, project: str, query: ExportQuery) -> Iterator[Row[*tuple[Any, ...]]]:
    """Yield the cells of each matching decision, in the order that the server took them."""
    filters = query.model_dump(include={"category", "judge", "version"}, exclude_none=True)
    wanted = [decisions.c[name] == value for name, value in filters.items()]
    return stream(
        tx,
        select(*_COLUMNS)
        .select_from(
            decisions.outerjoin(details, details.c.seq == decisions.c.seq).outerjoin(outcomes, IS_CURRENT_ENTRY)
        )
        .where(decisions.c.project == project, decisions.c.status.not_in(("awaited", "taught")), *wanted)
        .where(*between(query.since, query.until))
        .order_by(decisions.c.seq),
    )
