"""Reporting outcomes and grades."""

from email.message import Message
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from hitrate.decisions import outcomes, read
from hitrate.domain.answers import HeldPage, Page, Problem, Receipt, Receipts
from hitrate.domain.errors import HitrateError, Invalid, OptionHint, as_flag
from hitrate.domain.fields import parse
from hitrate.domain.grades import GradeRequest
from hitrate.domain.requests import OutcomeRequest, OutcomeRules
from hitrate.doors.api.bodies import SOME_REJECTED, items_of, read_json, receipts_response
from hitrate.doors.api.schema import body_of, parameters_of
from hitrate.doors.errors import json_response
from hitrate.doors.gate import caller_of, ledger_of
from hitrate.files.import_models import CsvReceipts, CsvRules
from hitrate.grades import held
from hitrate.grades.models import HeldGrades
from hitrate.grades.record import record_grades
from hitrate.ledger.item_results import summarise
from hitrate.transfer.import_file import record_csv_outcomes

router = APIRouter(prefix="/v1", tags=["outcomes"])
_BODY = body_of(OutcomeRequest, or_array=True)
_BODY["requestBody"]["content"]["text/csv"] = {"schema": {"type": "string"}}


@router.post(
    "/outcomes",
    response_model=Receipt | Receipts | CsvReceipts,
    responses=SOME_REJECTED,
    openapi_extra=_BODY | parameters_of(CsvRules),
)
async def report_outcomes(request: Request) -> Response:
    """Report what happened, for one decision, an array or the rows of a CSV. Scope: `outcomes`."""
    if request.headers.get("content-type", "").lower().startswith("text/csv"):
        return await _report_csv(request)
    given = request.scope["query_string"]
    rules = parse(OutcomeRules, dict(request.query_params)) if given else outcomes.DEFAULT_RULES
    body = await read_json(request, OutcomeRules.model_fields)
    results = await outcomes.record_outcomes(ledger_of(request), caller_of(request), items_of(body), rules)
    return receipts_response(results, alone=not isinstance(body, list))


async def _report_csv(request: Request) -> Response:
    rules = parse(CsvRules, dict(request.query_params))
    header = Message()
    header["content-type"] = request.headers["content-type"]
    try:
        results, ignored = await record_csv_outcomes(
            ledger_of(request), caller_of(request), await request.body(), header.get_content_charset(), rules
        )
    except Invalid as error:
        raise Invalid(error.worded(_as_parameter), fields=error.fields) from None
    receipts = summarise([_receipt_of_line(line, result) for line, result in results])
    answer = CsvReceipts.model_construct(**dict(receipts), ignored_columns=ignored)
    return json_response(answer, 422 if answer.rejected else 200)


def _receipt_of_line(line: int, result: Receipt | HitrateError) -> Receipt:
    if isinstance(result, Receipt):
        return result
    return Receipt("rejected", error=Problem(code=result.code, message=f"Line {line}: {result.worded(_as_parameter)}"))


def _as_parameter(option: OptionHint) -> str:
    """Spell an option of the CSV reader as a request gives it, or as a flag if only `hitrate import` takes it."""
    if option.name == "encoding":
        return f"text/csv; charset={option.value}"
    return f"?{option.name}={option.value}" if option.name in CsvRules.model_fields else as_flag(option)


@router.post(
    "/grades",
    response_model=Receipt | Receipts,
    responses=SOME_REJECTED,
    openapi_extra=body_of(GradeRequest, or_array=True) | parameters_of(OutcomeRules),
)
async def report_grades(request: Request) -> Response:
    """Report a grader's view of one decision, or an array of them. Scope: `outcomes`."""
    rules = parse(OutcomeRules, dict(request.query_params))
    body = await read_json(request, OutcomeRules.model_fields)
    results = await record_grades(ledger_of(request), caller_of(request), items_of(body), rules)
    return receipts_response(results, alone=not isinstance(body, list))


@router.get("/outcomes/held")
def list_held_outcomes(request: Request, page: Annotated[Page, Query()]) -> HeldPage:
    """Outcomes that are waiting for their decisions. Scope: `read` or `outcomes`."""
    return read.list_held_outcomes(ledger_of(request), caller_of(request), page)


@router.get("/grades/held")
def list_held_grades(request: Request, page: Annotated[Page, Query()]) -> HeldGrades:
    """Grades that are waiting for their decisions. Scope: `read` or `outcomes`."""
    return held.list_held_grades(ledger_of(request), caller_of(request), page)
