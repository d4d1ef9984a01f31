"""The policy, its proofs and its calibrators."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

import hitrate.policy.change
import hitrate.policy.list_calibrators
from hitrate.domain.errors import Invalid
from hitrate.domain.fields import Model, parse
from hitrate.doors.api.bodies import check_parameters, read_json
from hitrate.doors.api.schema import body_of
from hitrate.doors.errors import json_response
from hitrate.doors.gate import caller_of, ledger_of
from hitrate.policy import read
from hitrate.policy.models import Calibrators, PolicyVersion, PolicyView
from hitrate.policy.rules import PolicyQuery, PolicyRequest, RestartRequest

router = APIRouter(prefix="/v1/policy", tags=["policy"])

_COSTS = 'Write costs as "costs": {"gain": 200, "loss": 2000}.'
# By a word in the name of the field at fault, which may be a guess such as cost_of_miss.
_ADVICE = {
    "pins": 'Write pins as [{"lo": 0.9, "action": "review"}], where lo is the lower edge of a bin.',
    "thresholds": 'Write thresholds as {"auto": 0.85, "review": 0.65, "review_elevated": 0.45}, or some of those.',
    "cost": _COSTS,
    "gain": _COSTS,
    "restart": 'To restart a proof, POST /v1/policy/restarts with {"category": "NAME"}.',
}


def _parse_with_advice(model: type[Model], body: object) -> Model:
    try:
        return parse(model, body)
    except Invalid as error:
        sent = body.keys() if isinstance(body, dict) else set()
        # The only checks that span several fields, and so name none, are those of the costs.
        fields = error.fields or sent & {"costs"}
        advice = dict.fromkeys(text for word, text in _ADVICE.items() if any(word in field for field in fields))
        if not advice and sent - model.model_fields.keys():
            advice = {f"The fields are {', '.join(model.model_fields)}.": None}
        raise Invalid(" ".join([error.message, *advice]), fields=error.fields) from None


@router.get("", response_model=PolicyView)
def get_policy(request: Request, query: Annotated[PolicyQuery, Query()]) -> Response:
    """The rules, and how far each bin is from `auto`. Scope: `read`."""
    return json_response(read.get_policy(ledger_of(request), caller_of(request), query))


@router.put("", response_model=PolicyView, openapi_extra=body_of(PolicyRequest))
async def put_policy(request: Request, dry_run: bool = False) -> Response:
    """Change some rules, or with `dry_run` see what they would have automated. Scope: `admin`."""
    change = _parse_with_advice(PolicyRequest, await read_json(request, ["dry_run"]))
    change = change.model_copy(update={"dry_run": dry_run or change.dry_run})
    view = await asyncio.to_thread(hitrate.policy.change.put_policy, ledger_of(request), caller_of(request), change)
    return json_response(view)


@router.post("/restarts", response_model=PolicyView, openapi_extra=body_of(RestartRequest))
async def restart_proofs(request: Request) -> Response:
    """Start proofs again, from the next decision on. The restart is recorded. Scope: `admin`."""
    restart = _parse_with_advice(RestartRequest, await read_json(request))
    view = await asyncio.to_thread(
        hitrate.policy.change.restart_proofs, ledger_of(request), caller_of(request), restart
    )
    return json_response(view)


@router.get("/versions/{version}")
def get_version(request: Request, version: int) -> PolicyVersion:
    """The rules that routed the decisions with this `policy_version`. Scope: `read`."""
    check_parameters(request)
    return read.get_version(ledger_of(request), caller_of(request), version)


@router.get("/calibrators", response_model=Calibrators)
def list_calibrators(request: Request, query: Annotated[PolicyQuery, Query()]) -> Response:
    """Each fitted curve, its earlier versions, and its quality out of sample. Scope: `read`."""
    return json_response(
        hitrate.policy.list_calibrators.list_calibrators(ledger_of(request), caller_of(request), query)
    )
