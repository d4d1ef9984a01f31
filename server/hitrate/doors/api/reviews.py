"""The review queue, and regrades."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Request

from hitrate.domain.fields import Name
from hitrate.doors.api.bodies import check_parameters, read_model
from hitrate.doors.api.schema import body_of
from hitrate.doors.gate import caller_of, ledger_of
from hitrate.reviews import queue, regrades
from hitrate.reviews.queue_models import Drawn, Queue, QueueQuery
from hitrate.reviews.regrade_models import DrawRequest, RegradeQuery, RegradeRequest, Regrades, RegradeView

router = APIRouter(prefix="/v1", tags=["oversight"])


@router.get("/queue")
def list_queue(request: Request, query: Annotated[QueueQuery, Query()]) -> Queue:
    """The decisions that wait for a reviewer, without the judge's choice or score. Scope: `read`."""
    return queue.list_queue(ledger_of(request), caller_of(request), query)


@router.get("/regrades")
def summarise_regrades(request: Request, query: Annotated[RegradeQuery, Query()]) -> Regrades:
    """How often a second opinion disagrees with the first, over time. Scope: `read`."""
    return regrades.summarise_regrades(ledger_of(request), caller_of(request), query)


@router.post("/regrades", openapi_extra=body_of(RegradeRequest))
async def regrade(request: Request) -> RegradeView:
    """Give a second opinion on a hit or a miss. Its outcome stays as it is. Scope: `outcomes`."""
    opinion = await read_model(request, RegradeRequest)
    return await asyncio.to_thread(regrades.regrade, ledger_of(request), caller_of(request), opinion)


@router.post("/regrades/draw", openapi_extra=body_of(DrawRequest))
async def draw_regrades(request: Request) -> Drawn:
    """Put a random sample of hits and misses into the review queue. Scope: `admin`."""
    wanted = await read_model(request, DrawRequest)
    return await asyncio.to_thread(regrades.draw_regrades, ledger_of(request), caller_of(request), wanted)


@router.delete("/regrades/{job_id}", status_code=204)
def retract_regrade(request: Request, job_id: Name) -> None:
    """Undo your own regrade. Scope: `outcomes`."""
    check_parameters(request)
    regrades.retract_regrade(ledger_of(request), caller_of(request), job_id)
