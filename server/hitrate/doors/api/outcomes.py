"""Reporting outcomes."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from hitrate.domain.answers import HeldPage, Page, Receipt, Receipts
from hitrate.domain.fields import parse
from hitrate.domain.requests import OutcomeRequest, OutcomeRules
from hitrate.doors.api.bodies import SOME_REJECTED, items_of, read_json, receipts_response
from hitrate.doors.api.schema import body_of, parameters_of
from hitrate.doors.gate import caller_of, ledger_of
from hitrate.ledger import outcomes, reading

router = APIRouter(prefix="/v1", tags=["outcomes"])


@router.post(
    "/outcomes",
    response_model=Receipt | Receipts,
    responses=SOME_REJECTED,
    openapi_extra=body_of(OutcomeRequest, or_array=True) | parameters_of(OutcomeRules),
)
async def report_outcomes(request: Request) -> Response:
    """Report what happened, for one decision or an array. Scope: `outcomes`."""
    given = request.scope["query_string"]
    rules = parse(OutcomeRules, dict(request.query_params)) if given else outcomes.DEFAULT_RULES
    body = await read_json(request)
    results = await outcomes.record_outcomes(ledger_of(request), caller_of(request), items_of(body), rules)
    return receipts_response(results, alone=not isinstance(body, list))


@router.get("/outcomes/held")
def list_held_outcomes(request: Request, page: Annotated[Page, Query()]) -> HeldPage:
    """Outcomes that are waiting for their decisions. Scope: `read` or `outcomes`."""
    return reading.list_held_outcomes(ledger_of(request), caller_of(request), page)
