"""Making, recording and reading decisions."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

import hitrate.decisions.decide
import hitrate.decisions.record
from hitrate.decisions import actions, read
from hitrate.domain.answers import Answer, DecisionPage, DecisionQuery, DecisionView, Receipt, Receipts, Wait
from hitrate.domain.fields import Name
from hitrate.domain.requests import ActionRequest, AnswerRequest, DecideRequest, RecordRequest
from hitrate.doors.api.bodies import SOME_REJECTED, check_parameters, items_of, read_json, read_model, receipts_response
from hitrate.doors.api.schema import body_of
from hitrate.doors.errors import ErrorBody, json_response
from hitrate.doors.gate import caller_of, ledger_of

router = APIRouter(prefix="/v1", tags=["decisions"])


_JOB_RESPONSES: dict[int | str, dict[str, Any]] = {
    202: {"model": Answer, "description": "Still running. Collect it from /v1/decisions/{job_id}."},
    502: {"model": Answer | ErrorBody, "description": "The judge failed. Send the same ref to retry."},
}


@router.post("/decide", response_model=Answer, responses=_JOB_RESPONSES, openapi_extra=body_of(DecideRequest))
async def decide(request: Request) -> Response:
    """Ask the judge. Scope: `decide`."""
    return await _run_job(request, await read_model(request, DecideRequest))


@router.post("/answer", response_model=Answer, responses=_JOB_RESPONSES, openapi_extra=body_of(AnswerRequest))
async def answer(request: Request) -> Response:
    """Have the judge's language model write an answer, scored by its agreement with samples. Scope: `decide`."""
    return await _run_job(request, await read_model(request, AnswerRequest))


async def _run_job(request: Request, asked: DecideRequest | AnswerRequest) -> Response:
    answer = await hitrate.decisions.decide.decide(ledger_of(request), caller_of(request), asked)
    status = {"done": 200, "running": 202, "failed": 502}[answer.status]
    return json_response(answer, 413 if answer.error and answer.error.code == "too_large" else status)


@router.post(
    "/decisions",
    response_model=Answer | Receipts,
    responses=SOME_REJECTED,
    openapi_extra=body_of(RecordRequest, or_array=True),
)
async def record(request: Request) -> Response:
    """Store a decision made elsewhere, or an array of them. Scope: `decide`."""
    body = await read_json(request)
    if isinstance(body, list):
        return receipts_response(
            await hitrate.decisions.record.record_decisions(ledger_of(request), caller_of(request), body)
        )
    return json_response(await hitrate.decisions.record.record_decision(ledger_of(request), caller_of(request), body))


@router.get("/decisions")
def list_decisions(request: Request, query: Annotated[DecisionQuery, Query()]) -> DecisionPage:
    """List decisions. Only a null `next_cursor` means the end. Scope: `read`."""
    return read.list_decisions(ledger_of(request), caller_of(request), query)


@router.get("/decisions/{job_id}")
async def get_result(request: Request, job_id: Name, wait_seconds: Annotated[Wait, Query()] = 0) -> DecisionView:
    """One decision, with its history. Scope: `read`, or `decide` for the token's own."""
    check_parameters(request, ["wait_seconds"])
    return await hitrate.decisions.decide.get_result(ledger_of(request), caller_of(request), job_id, wait_seconds)


@router.post(
    "/actions",
    response_model=Receipt | Receipts,
    responses=SOME_REJECTED,
    openapi_extra=body_of(ActionRequest, or_array=True),
)
async def report_actions(request: Request) -> Response:
    """Say what was done with a decision. Scope: `outcomes`, or `decide` for the token's own."""
    body = await read_json(request)
    results = await actions.report_actions(ledger_of(request), caller_of(request), items_of(body))
    return receipts_response(results, alone=not isinstance(body, list))
