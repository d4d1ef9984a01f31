"""A project's tokens, its webhook and its audit log."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from hitrate.access import project_tokens
from hitrate.access.audit import read_audit_log
from hitrate.access.audit_models import AuditLog, AuditQuery, RowId
from hitrate.alerts import project_webhook
from hitrate.alerts.models import Webhook, WebhookRequest
from hitrate.domain.access import IssuedToken, Token, TokenRequest, Tokens
from hitrate.doors.api.bodies import check_parameters, read_model
from hitrate.doors.api.schema import body_of
from hitrate.doors.errors import ErrorBody
from hitrate.doors.gate import caller_of, ledger_of

router = APIRouter(prefix="/v1", tags=["team"])


@router.get("/tokens")
def list_tokens(request: Request) -> Tokens:
    """The project's tokens, without their secrets. Scope: `admin`."""
    check_parameters(request)
    return project_tokens.list_project_tokens(ledger_of(request), caller_of(request))


@router.post("/tokens", openapi_extra=body_of(TokenRequest))
async def create_token(request: Request, response: Response) -> IssuedToken:
    """Make a token for the project, which lasts no longer than your own. Scope: `admin`."""
    wanted = await read_model(request, TokenRequest)
    response.headers["cache-control"] = "no-store"
    return await asyncio.to_thread(project_tokens.grant_token, ledger_of(request), caller_of(request), wanted)


@router.delete("/tokens/{token_id}")
def revoke_token(request: Request, token_id: RowId) -> Token:
    """Revoke a token. When this answers, no replica accepts it. Scope: `admin`."""
    check_parameters(request)
    return project_tokens.revoke_project_token(ledger_of(request), caller_of(request), token_id)


@router.get("/audit")
def audit_log(request: Request, query: Annotated[AuditQuery, Query()]) -> AuditLog:
    """Who changed the policy, a spec, a token or the webhook, restarted a proof or erased. Scope: `admin`."""
    return read_audit_log(ledger_of(request), caller_of(request), query)


@router.get("/webhook")
def show_webhook(request: Request) -> Webhook:
    """Whether the project's alerts are posted. The URL is never shown. Scope: `admin`."""
    check_parameters(request)
    return project_webhook.show_webhook(ledger_of(request), caller_of(request))


@router.put("/webhook", openapi_extra=body_of(WebhookRequest))
async def set_webhook(request: Request) -> Webhook:
    """Set where the project's alerts are posted. Scope: `admin`."""
    wanted = await read_model(request, WebhookRequest)
    return await asyncio.to_thread(project_webhook.set_webhook, ledger_of(request), caller_of(request), wanted)


@router.delete("/webhook")
def remove_webhook(request: Request) -> Webhook:
    """Remove the project's own webhook. Scope: `admin`."""
    check_parameters(request)
    return project_webhook.remove_webhook(ledger_of(request), caller_of(request))


@router.post("/webhook/test", responses={502: {"model": ErrorBody, "description": "The webhook did not take it."}})
def try_webhook(request: Request) -> Webhook:
    """Post a test alert to the project's webhook. Scope: `admin`."""
    check_parameters(request)
    return project_webhook.try_webhook(ledger_of(request), caller_of(request))
