"""The bin table, and the specs that cut it."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from hitrate.domain.bins import BinQuery, BinTable
from hitrate.domain.specs import SpecRequest, Specs, SpecView
from hitrate.doors.api.bodies import check_parameters, read_model
from hitrate.doors.api.schema import body_of
from hitrate.doors.errors import json_response
from hitrate.doors.gate import caller_of, ledger_of
from hitrate.reports import bins, specs

router = APIRouter(prefix="/v1", tags=["bins"])


@router.get("/bins", response_model=BinTable)
def bin_table(request: Request, query: Annotated[BinQuery, Query()]) -> Response:
    """Hit rates by bin, exact over every row. Scope: `read`."""
    return json_response(bins.bin_table(ledger_of(request), caller_of(request), query))


@router.get("/specs")
def list_specs(request: Request) -> Specs:
    """The project's bin specs. Scope: `read`."""
    check_parameters(request)
    return specs.list_specs(ledger_of(request), caller_of(request))


@router.post("/specs", openapi_extra=body_of(SpecRequest))
async def declare_spec(request: Request) -> SpecView:
    """Declare a bin spec. It counts the decisions after the last that has an outcome now. Scope: `admin`."""
    spec = await read_model(request, SpecRequest)
    return await asyncio.to_thread(specs.declare_spec, ledger_of(request), caller_of(request), spec)
