"""The release gate."""

from typing import Annotated

from fastapi import APIRouter, Query, Request

import hitrate.releases.check
from hitrate.doors.gate import caller_of, ledger_of
from hitrate.releases.check_models import Check, CheckQuery

router = APIRouter(prefix="/v1", tags=["oversight"])


@router.get("/check")
def check(request: Request, query: Annotated[CheckQuery, Query()]) -> Check:
    """Assert thresholds, or compare two judges. The answer is 200 whatever its `status`. Scope: `read`."""
    return hitrate.releases.check.check(ledger_of(request), caller_of(request), query)
