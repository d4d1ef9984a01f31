"""Lists of decisions, one decision, and held outcomes."""

from collections.abc import Iterator

from fastapi import APIRouter, Response

from hitrate.decisions.read import get_decision, list_held_outcomes
from hitrate.decisions.search import WINDOW, browse, browse_all, list_names, search_held, total_held
from hitrate.decisions.search_models import BrowseQuery, DecisionSummary
from hitrate.domain import limits
from hitrate.domain.answers import HeldOutcome, HeldPage, Page, ResultRequest
from hitrate.domain.fields import parse
from hitrate.doors.web.responses import csv_of_view, page
from hitrate.doors.web.templating import parameters
from hitrate.doors.web.visits import Visit, Visitor
from hitrate.reviews.regrades import get_regrade

router = APIRouter()

_COLUMNS = [name for name in DecisionSummary.model_fields if name not in ("task", "choice")]


@router.get("/decisions")
def show_decisions(visit: Visitor) -> Response:
    query = visit.query(BrowseQuery)
    found, names = browse(visit.ledger, visit.caller, query), list_names(visit.ledger, visit.caller)
    held = None if query.find is None else search_held(visit.ledger, visit.caller, query.find)
    return page(visit, "decisions", query=query, found=found, held=held, names=names, window=WINDOW)


@router.get("/decisions.csv")
def download_decisions(visit: Visitor) -> Response:
    """Download every decision that matches, without its texts, which the list cuts short."""
    query = visit.query(BrowseQuery)
    rows = ([getattr(line, name) for name in _COLUMNS] for line in browse_all(visit.ledger, visit.caller, query))
    return csv_of_view("decisions", parameters(query, limit=None, cursor=None, order=None), _COLUMNS, rows)


@router.get("/decisions/{job_id}")
def show_decision(visit: Visitor, job_id: str) -> Response:
    decision = get_decision(visit.ledger, visit.caller, parse(ResultRequest, {"job_id": job_id}).job_id)
    regrade = get_regrade(visit.ledger, visit.caller, job_id) if visit.caller.may("read") else None
    return page(visit, "decision", decision=decision, regrade=regrade)


@router.get("/held")
def show_held(visit: Visitor) -> Response:
    query = visit.query(Page)
    found = list_held_outcomes(visit.ledger, visit.caller, query)
    return page(visit, "held", query=query, found=found, total=total_held(visit.ledger, visit.caller))


@router.get("/held.csv")
def download_held(visit: Visitor) -> Response:
    # The first page is read before the download begins, so that a refusal is a page.
    first = list_held_outcomes(visit.ledger, visit.caller, Page(limit=limits.PAGE_ROWS))
    rows = (list(dict(entry).values()) for entry in _held_from(visit, first))
    return csv_of_view("held", {}, list(HeldOutcome.model_fields), rows)


def _held_from(visit: Visit, found: HeldPage) -> Iterator[HeldOutcome]:
    yield from found.held
    while found.next_cursor:
        found = list_held_outcomes(visit.ledger, visit.caller, Page(limit=limits.PAGE_ROWS, cursor=found.next_cursor))
        yield from found.held
