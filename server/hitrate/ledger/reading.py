"""Reading decisions back."""

from collections.abc import Sequence
from dataclasses import asdict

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
from hitrate.domain.rows import Decision, Details, Entry
from hitrate.ledger.context import Ledger
from hitrate.ledger.outcomes import settle_due
from hitrate.store import listing
from hitrate.store.database import Transaction, ping
from hitrate.store.decisions import find_decisions, find_details
from hitrate.store.outcomes import find_histories, list_held

_BAD_CURSOR = "cursor must be the next_cursor of an earlier page."
_READ_AT_ONCE = 25
_PAGE_CHARACTERS = 16_000_000


def check_health(ledger: Ledger) -> None:
    with ledger.store.glancing() as tx:
        ping(tx)


def read_answer(ledger: Ledger, project: str, job_id: str) -> Answer:
    with ledger.store.reading() as tx:
        [row] = find_decisions(tx, project, "job_id", [job_id])
        return Answer.model_validate(answer_fields(row, find_details(tx, [row.seq]).get(row.seq)))


def get_decision(ledger: Ledger, caller: Caller, job_id: str) -> DecisionView:
    caller.require("decide", "read")
    settle_due(ledger)
    with ledger.store.reading() as tx:
        for row in find_decisions(tx, caller.project, "job_id", [job_id]):
            if row.status != "awaited" and (caller.may("read") or row.token_name == caller.name):
                return views_of(tx, [row])[0]
    raise UnknownDecision(job_id)


def list_decisions(ledger: Ledger, caller: Caller, query: DecisionQuery) -> DecisionPage:
    """A page may be shorter than its limit where the texts are long. Only a null cursor means the end."""
    caller.require("read")
    settle_due(ledger)
    with ledger.store.reading() as tx:
        after = find_decisions(tx, caller.project, "job_id", [query.cursor] if query.cursor else [])
        if query.cursor and not after:
            raise Invalid(_BAD_CURSOR)
        rows = listing.list_decisions(tx, caller.project, query, after[0] if after else None, query.limit + 1)
        wanted = rows[: query.limit]
        views: list[DecisionView] = []
        characters = 0
        while len(views) < len(wanted) and characters < _PAGE_CHARACTERS:
            more = views_of(tx, wanted[len(views) : len(views) + _READ_AT_ONCE])
            characters += sum(map(_characters, more))
            views += more
    return DecisionPage(decisions=views, next_cursor=views[-1].job_id if len(rows) > len(views) else None)


def list_held_outcomes(ledger: Ledger, caller: Caller, page: Page) -> HeldPage:
    caller.require("read", "outcomes")
    seq, _, position = (page.cursor or "0-0").partition("-")
    if not all(part.isascii() and part.isdigit() for part in (seq, position)) or len(seq) > 18 or len(position) > 9:
        raise Invalid(_BAD_CURSOR)
    after = int(seq), int(position)
    shown: list[tuple[str, Entry]] = []
    characters = 0
    with ledger.store.reading() as tx:
        while more := list_held(tx, caller.project, after, _READ_AT_ONCE):
            if len(shown) == page.limit or characters >= _PAGE_CHARACTERS:
                break
            shown += more[: page.limit - len(shown)]
            characters += sum(len(entry.best or "") + len(entry.note or "") for _, entry in more)
            after = shown[-1][1].seq, shown[-1][1].position
    return HeldPage(
        held=[HeldOutcome(ref=ref, **asdict(entry)) for ref, entry in shown],
        next_cursor=f"{after[0]}-{after[1]}" if more else None,
    )


def views_of(tx: Transaction, rows: Sequence[Decision]) -> list[DecisionView]:
    found = find_details(tx, [row.seq for row in rows])
    histories = find_histories(tx, [row.seq for row in rows if row.entries])
    views = []
    for row in rows:
        details = found.get(row.seq) or Details()
        fields = {
            **asdict(row),
            **asdict(details),
            **answer_fields(row, details),
            "options": None if details.erased_at else details.options,
            "history": [asdict(entry) for entry in histories[row.seq]],
        }
        views.append(DecisionView.model_validate(fields))
    return views


def _characters(view: DecisionView) -> int:
    texts = [view.task, view.rationale, *(option.description for option in view.options or ())]
    texts += [text for entry in view.history for text in (entry.best, entry.note)]
    return sum(len(text) for text in texts if text)
