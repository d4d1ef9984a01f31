"""What automation saved."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from hitrate.doors.errors import json_response
from hitrate.doors.gate import caller_of, ledger_of
from hitrate.savings.models import Savings, SavingsQuery
from hitrate.savings.read import read_savings

router = APIRouter(prefix="/v1", tags=["policy"])


@router.get("/savings", response_model=Savings)
def savings(request: Request, query: Annotated[SavingsQuery, Query()]) -> Response:
    """What got `auto`, what people saw and the estimated escapes, by category and week. Scope: `read` or `figures`."""
    return json_response(read_savings(ledger_of(request), caller_of(request), query))
