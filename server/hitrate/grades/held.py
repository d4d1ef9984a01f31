"""Listing the grades that wait for their decisions."""

from dataclasses import asdict

from hitrate.decisions.paging import history_place
from hitrate.domain.access import Caller
from hitrate.domain.answers import Page
from hitrate.grades.models import HeldGrade, HeldGrades
from hitrate.ledger.context import Ledger
from hitrate.store.grades import find_held_grades


def list_held_grades(ledger: Ledger, caller: Caller, page: Page) -> HeldGrades:
    """Return a page of the grades whose refs have no decision, oldest ref first."""
    caller.require("read", "outcomes")
    with ledger.store.reading() as tx:
        found = find_held_grades(tx, caller.project, history_place(page.cursor), page.limit + 1)
    shown = found[: page.limit]
    last = shown[-1][1] if len(found) > len(shown) else None
    held = [HeldGrade(ref=ref, value=grade.value, **asdict(grade)) for ref, grade in shown]
    return HeldGrades(held=held, next_cursor=None if last is None else f"{last.seq}-{last.position}")
