"""The calibration report."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from hitrate.domain.bins import BinQuery
from hitrate.doors.errors import json_response
from hitrate.doors.gate import caller_of, ledger_of
from hitrate.reports.calibration import report
from hitrate.reports.models.calibration import Report

router = APIRouter(prefix="/v1", tags=["bins"])


@router.get("/report", response_model=Report)
def calibration_report(request: Request, query: Annotated[BinQuery, Query()]) -> Response:
    """The bin tables with a verdict, calibration, ranking and shape, exact over every row. Scope: `read`."""
    return json_response(report(ledger_of(request), caller_of(request), query))
