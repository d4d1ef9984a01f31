"""What cascades saved, and how far shadows have got."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from hitrate.cascades.models import CascadeQuery, Cascades
from hitrate.cascades.read import read_cascades
from hitrate.doors.errors import json_response
from hitrate.doors.gate import caller_of, ledger_of

router = APIRouter(prefix="/v1", tags=["policy"])


@router.get("/cascades", response_model=Cascades)
def cascades(request: Request, query: Annotated[CascadeQuery, Query()]) -> Response:
    """The questions, calls and tokens of each cascade and shadow, and what was saved. Scope: `read` or `figures`."""
    return json_response(read_cascades(ledger_of(request), caller_of(request), query))
