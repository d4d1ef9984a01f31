"""Reading decisions back."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from hitrate.decisions.paging import BAD_CURSOR, READ_AT_ONCE, fill_page, history_place, in_chunks
from hitrate.decisions.queries import listing
from hitrate.domain.access import Caller
from hitrate.domain.answers import (
    Answer,
    DecisionPage,
    DecisionQuery,
    DecisionView,
    HeldOutcome,
    HeldPage,
    Page,
    answer_fields,
)
from hitrate.domain.errors import Invalid, UnknownDecision
from hitrate.domain.grades import grade_entries
from hitrate.domain.rows import Decision, Details, OutcomeRecord
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import read_current
from hitrate.ledger.similar_decisions import quote_similar
from hitrate.store.database import Transaction, ping
from hitrate.store.decisions import find_decisions, find_details
from hitrate.store.grades import find_grades
from hitrate.store.items import find_item_names
from hitrate.store.outcomes import find_histories, list_held


def check_health(ledger: Ledger) -> None:
    """Raise if the database does not answer."""
    with ledger.store.reading_unqueued() as tx:
        ping(tx)


def read_answer(ledger: Ledger, project: str, job_id: str) -> Answer:
    with ledger.store.reading() as tx:
        [row] = find_decisions(tx, project, "job_id", [job_id])
        return Answer.model_validate(answer_fields(row, find_details(tx, [row.seq]).get(row.seq)))


def get_decision(ledger: Ledger, caller: Caller, job_id: str) -> DecisionView:
    """Return a decision with its history. Without the `read` scope, a caller sees only its own."""
    caller.require("decide", "read")
    with read_current(ledger, caller.project, "rows") as tx:
        for row in find_decisions(tx, caller.project, "job_id", [job_id]):
            if row.status != "awaited" and (caller.may("read") or row.token_name == caller.name):
                views = views_of(tx, [row])
                quote_similar(tx, caller, views)
                return views[0]
    raise UnknownDecision(job_id)


def list_decisions(ledger: Ledger, caller: Caller, query: DecisionQuery) -> DecisionPage:
    """Return a page of the decisions that match the query.

    A page may be shorter than its limit where the texts are long. Only a null cursor means the end.
    """
    caller.require("read")
    with read_current(ledger, caller.project, "rows") as tx:
        after = find_decisions(tx, caller.project, "job_id", [query.cursor] if query.cursor else [])
        if query.cursor and not after:
            raise Invalid(BAD_CURSOR)
        rows = listing.list_decisions(tx, caller.project, query, after[0] if after else None, query.limit + 1)
        views = fill_page((views_of(tx, chunk) for chunk in in_chunks(rows[: query.limit])), _characters)
        quote_similar(tx, caller, views)
    return DecisionPage(decisions=views, next_cursor=views[-1].job_id if len(rows) > len(views) else None)


def list_held_outcomes(ledger: Ledger, caller: Caller, page: Page) -> HeldPage:
    """Return a page of the outcomes that have not joined a decision, oldest first."""
    caller.require("read", "outcomes")
    with ledger.store.reading() as tx:
        chunks = _held_chunks(tx, caller.project, history_place(page.cursor), page.limit)
        shown = fill_page(chunks, lambda held: len(held[1].best or "") + len(held[1].note or ""))
        last = (shown[-1][1].seq, shown[-1][1].position) if shown else None
        cursor = f"{last[0]}-{last[1]}" if last and list_held(tx, caller.project, last, 1) else None
        items = find_item_names(tx, [entry.seq for _, entry in shown])
    held = [HeldOutcome(ref=ref, item=items.get(entry.seq), **asdict(entry)) for ref, entry in shown]
    return HeldPage(held=held, next_cursor=cursor)


def _held_chunks(
    tx: Transaction, project: str, after: tuple[int, int], limit: int
) -> Iterator[Sequence[tuple[str, OutcomeRecord]]]:
    while limit and (chunk := list_held(tx, project, after, min(limit, READ_AT_ONCE))):
        yield chunk
        after, limit = (chunk[-1][1].seq, chunk[-1][1].position), limit - len(chunk)


def views_of(tx: Transaction, rows: Sequence[Decision]) -> list[DecisionView]:
    """Read the rows' details and histories, and return a view of each decision."""
    found = find_details(tx, [row.seq for row in rows])
    histories = find_histories(tx, [row.seq for row in rows if row.entries])
    grades = find_grades(tx, [row.seq for row in rows])
    views = []
    for row in rows:
        details = found.get(row.seq) or Details()
        fields = {
            **asdict(row),
            **asdict(details),
            **answer_fields(row, details),
            "options": None if details.erased_at else details.options,
            "history": [asdict(entry) for entry in histories[row.seq]],
            "grades": grade_entries(grades[row.seq]),
        }
        views.append(DecisionView.model_validate(fields))
    return views


def _characters(view: DecisionView) -> int:
    texts = [view.task, view.rationale, view.answer, *(view.samples or ())]
    texts += [option.description for option in view.options or ()]
    texts += [text for entry in view.history for text in (entry.best, entry.note)]
    texts += [grade.comment for grade in view.grades]
    return sum(len(text) for text in texts if text)
