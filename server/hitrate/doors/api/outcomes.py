"""Reporting outcomes."""

import re
from email.message import Message
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from hitrate.decisions import outcomes, read
from hitrate.domain.answers import HeldPage, Page, Receipt, Receipts
from hitrate.domain.errors import Invalid
from hitrate.domain.fields import parse
from hitrate.domain.requests import OutcomeRequest, OutcomeRules
from hitrate.doors.api.bodies import SOME_REJECTED, items_of, read_json, receipts_response
from hitrate.doors.api.schema import body_of, parameters_of
from hitrate.doors.errors import json_response
from hitrate.doors.gate import caller_of, ledger_of
from hitrate.files.import_models import CsvReceipts, CsvRules
from hitrate.ledger.item_results import summarise
from hitrate.transfer.import_file import record_csv_outcomes

router = APIRouter(prefix="/v1", tags=["outcomes"])
_BODY = body_of(OutcomeRequest, or_array=True)
_BODY["requestBody"]["content"]["text/csv"] = {"schema": {"type": "string"}}
_FLAG = re.compile(r"--(map|dates|missing|encoding)\b ?")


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
        raise _without_flags(error) from None
    receipts = summarise([_without_flags(result) if isinstance(result, Invalid) else result for result in results])
    answer = CsvReceipts.model_construct(**dict(receipts), ignored_columns=ignored)
    return json_response(answer, 422 if answer.rejected else 200)


def _without_flags(error: Invalid) -> Invalid:
    """The readers' advice names the flags of `hitrate import`, which are parameters here."""
    return Invalid(
        _FLAG.sub(lambda flag: "text/csv; charset=" if flag[1] == "encoding" else f"?{flag[1]}=", error.message)
    )


@router.get("/outcomes/held")
def list_held_outcomes(request: Request, page: Annotated[Page, Query()]) -> HeldPage:
    """Outcomes that are waiting for their decisions. Scope: `read` or `outcomes`."""
    return read.list_held_outcomes(ledger_of(request), caller_of(request), page)
