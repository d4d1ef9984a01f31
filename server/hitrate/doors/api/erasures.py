"""Erasing users' text."""

import asyncio

from fastapi import APIRouter, Request

import hitrate.decisions.erase
from hitrate.domain.erasure import Erasure, ErasureRequest
from hitrate.doors.api.bodies import read_model
from hitrate.doors.api.schema import body_of
from hitrate.doors.gate import caller_of, ledger_of

router = APIRouter(prefix="/v1", tags=["operations"])


@router.post("/erasures", openapi_extra=body_of(ErasureRequest))
async def erase(request: Request) -> Erasure:
    """Blank the text of the matching decisions for good. Scores and results stay. Scope: `admin`."""
    erasure = await read_model(request, ErasureRequest)
    return await asyncio.to_thread(hitrate.decisions.erase.erase, ledger_of(request), caller_of(request), erasure)
