"""Lists of decisions, one decision, and held outcomes."""

from fastapi import APIRouter, Response

from hitrate.decisions.read import get_decision, list_held_outcomes
from hitrate.decisions.search import WINDOW, browse, list_names
from hitrate.decisions.search_models import BrowseQuery, DecisionSummary
from hitrate.domain.answers import HeldOutcome, Page, ResultRequest
from hitrate.domain.fields import parse
from hitrate.doors.web.responses import csv_of, page
from hitrate.doors.web.visits import Visitor
from hitrate.reviews.regrades import get_regrade

router = APIRouter()


@router.get("/decisions")
def show_decisions(visit: Visitor) -> Response:
    query = visit.query(BrowseQuery)
    found, names = browse(visit.ledger, visit.caller, query), list_names(visit.ledger, visit.caller)
    return page(visit, "decisions", query=query, found=found, names=names, window=WINDOW)


@router.get("/decisions.csv")
def download_decisions(visit: Visitor) -> Response:
    """Download the listed decisions, without their texts, which the list cuts short."""
    return csv_of(
        "decisions",
        DecisionSummary,
        browse(visit.ledger, visit.caller, visit.query(BrowseQuery)).lines,
        "task",
        "choice",
    )


@router.get("/decisions/{job_id}")
def show_decision(visit: Visitor, job_id: str) -> Response:
    decision = get_decision(visit.ledger, visit.caller, parse(ResultRequest, {"job_id": job_id}).job_id)
    regrade = get_regrade(visit.ledger, visit.caller, job_id) if visit.caller.may("read") else None
    return page(visit, "decision", decision=decision, regrade=regrade)


@router.get("/held")
def show_held(visit: Visitor) -> Response:
    query = visit.query(Page)
    return page(visit, "held", query=query, found=list_held_outcomes(visit.ledger, visit.caller, query))


@router.get("/held.csv")
def download_held(visit: Visitor) -> Response:
    return csv_of("held", HeldOutcome, list_held_outcomes(visit.ledger, visit.caller, visit.query(Page)).held)
