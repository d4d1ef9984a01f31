"""A project's tokens, its webhook and its audit log."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from fastapi import APIRouter, Response

from hitrate.access import project_tokens
from hitrate.access.audit import read_audit_log, total_audit_entries
from hitrate.access.audit_models import AuditAction, AuditQuery, RowId
from hitrate.alerts import project_webhook
from hitrate.alerts.models import WebhookRequest
from hitrate.alerts.webhook import NotDelivered
from hitrate.domain import limits
from hitrate.domain.access import SCOPES, IssuedToken, Scope, TokenRequest
from hitrate.domain.errors import Invalid
from hitrate.domain.fields import Request, parse
from hitrate.doors.web.field_problems import field_problems
from hitrate.doors.web.responses import page, see_other
from hitrate.doors.web.visits import Form, Visit, Visitor

router = APIRouter()

_SCOPE_WORDS: dict[Scope, str] = {
    "decide": "Ask for and record decisions",
    "outcomes": "Report what happened",
    "review": "Answer the queue, blind to choices and scores",
    "figures": "See tables and charts, with no users’ text",
    "read": "See everything, users’ text included",
    "admin": "Do everything in this project",
}
_LIFETIMES = {"1": "In a day", "7": "In a week", "30": "In 30 days", "90": "In 90 days", "365": "In a year"}
_WITH_MINE = "mine"
_ACTION_WORDS: dict[AuditAction, str] = {
    "policy_changed": "Changed the policy",
    "proof_restarted": "Restarted a proof",
    "spec_declared": "Declared a spec",
    "text_erased": "Erased text",
    "token_created": "Made a token",
    "token_revoked": "Revoked a token",
    "webhook_set": "Set the webhook",
    "webhook_removed": "Removed the webhook",
}


class Revocation(Request):
    id: RowId


class TokensQuery(Request):
    revoke: RowId | None = None
    """The token whose revocation is to be confirmed."""


@router.get("/tokens")
def show_tokens(visit: Visitor) -> Response:
    return _tokens_page(visit, {}, {})


@router.post("/tokens")
def make_token(visit: Visitor, form: Form) -> Response:
    """Make a token, and show its secret on the page that answers, since no URL may hold it."""
    name, scopes = form.get("name", "").strip(), [scope for scope in SCOPES if scope in form]
    problems = {}
    if not 0 < len(name) <= limits.NAME_CHARACTERS:
        problems["name"] = f"Give the token a name, of up to {limits.NAME_CHARACTERS} characters."
    if not scopes:
        problems["scopes"] = "Tick at least one thing that the token may do."
    if problems:
        return _tokens_page(visit, form, problems)
    try:
        wanted = parse(TokenRequest, {"name": name, "scopes": scopes, "expires_at": _expiry(visit, form)})
        return _tokens_page(visit, {}, {}, project_tokens.grant_token(visit.ledger, visit.caller, wanted))
    except Invalid as error:
        return _tokens_page(visit, form, field_problems(error, "name"))


@router.post("/tokens/revoke")
def revoke_token(visit: Visitor, form: Form) -> Response:
    project_tokens.revoke_project_token(visit.ledger, visit.caller, parse(Revocation, form).id)
    return see_other("/tokens")


@router.get("/webhook")
def show_webhook(visit: Visitor) -> Response:
    return _webhook_page(visit)


@router.post("/webhook")
def change_webhook(visit: Visitor, form: Form) -> Response:
    try:
        if "test" in form:
            project_webhook.try_webhook(visit.ledger, visit.caller)
            return _webhook_page(visit, tested=True)
        if "remove" in form:
            project_webhook.remove_webhook(visit.ledger, visit.caller)
        else:
            project_webhook.set_webhook(visit.ledger, visit.caller, parse(WebhookRequest, form))
    except Invalid as error:
        return _webhook_page(visit, 422, problems=field_problems(error, "url"))
    except NotDelivered as error:
        # Not 502, which a proxy may replace with a page of its own.
        return _webhook_page(visit, 409, problem=error.message)
    return see_other("/webhook")


@router.get("/audit")
def show_audit_log(visit: Visitor) -> Response:
    query = visit.query(AuditQuery)
    log = read_audit_log(visit.ledger, visit.caller, query)
    total = total_audit_entries(visit.ledger, visit.caller, query)
    return page(visit, "audit", query=query, log=log, total=total, words=_ACTION_WORDS)


def _lifetimes(visit: Visit) -> dict[str, str]:
    return _LIFETIMES | {_WITH_MINE: "Never" if visit.caller.expires_at is None else "When my own token does"}


def _expiry(visit: Visit, form: Mapping[str, str]) -> datetime | None:
    if (days := form.get("expires_at", "")) not in _lifetimes(visit):
        raise Invalid("Choose when the token expires from the list.", fields=["expires_at"])
    return visit.caller.expires_at if days == _WITH_MINE else visit.ledger.clock() + timedelta(days=int(days))


def _tokens_page(
    visit: Visit, form: Mapping[str, str], problems: Mapping[str, str], issued: IssuedToken | None = None
) -> Response:
    tokens, now = project_tokens.list_project_tokens(visit.ledger, visit.caller).tokens, visit.ledger.clock()
    to_revoke = visit.query(TokensQuery).revoke
    return page(
        visit,
        "tokens",
        422 if problems else 200,
        tokens=sorted(tokens, key=lambda token: (token.state(now) != "live", -token.id)),
        to_revoke=next((token for token in tokens if token.id == to_revoke and token.state(now) == "live"), None),
        now=now,
        form=form,
        problems=problems,
        issued=issued,
        scope_words=_SCOPE_WORDS,
        lifetimes=_lifetimes(visit),
    )


def _webhook_page(visit: Visit, status: int = 200, **shown: object) -> Response:
    webhook = project_webhook.show_webhook(visit.ledger, visit.caller)
    return page(visit, "webhook", status, webhook=webhook, **{"problems": {}, "problem": None, "tested": False} | shown)
