"""Signing in, with a token or through the provider, and out."""

import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from hitrate.access import people, sessions
from hitrate.access.people import CALLBACK_PATH, Attempt
from hitrate.domain import limits
from hitrate.domain.errors import Forbidden, TryLater, Unauthorized
from hitrate.doors.errors import status_of
from hitrate.doors.gate import ledger_of
from hitrate.doors.web.responses import see_other, sign_in_page
from hitrate.doors.web.visits import COOKIE, Form, Visitor, over_https, read_form
from hitrate.reviews.queue import leave_review

router = APIRouter()

# A browser reads //host and /\host as another site, and drops tabs and newlines before it looks.
_LOCAL_PATH = re.compile(r"/(?![/\\])[!-~]*")
_ATTEMPT_LIFETIME = timedelta(minutes=15)
# A browser drops a cookie of more than 4 KiB.
_LONGEST_KEPT_PATH = 1_000


@router.get("/sign-in")
def show_form(request: Request) -> Response:
    return sign_in_page(request.scope, "/", status=200)


@router.post("/sign-in")
def sign_in(request: Request, form: Annotated[dict[str, str], Depends(read_form)]) -> Response:
    then = _local(form.get("then", ""))
    try:
        ticket = sessions.sign_in(ledger_of(request), form.get("token", "").strip())
    except Unauthorized:
        refusal = "That is not a token of this server, or it has expired or been revoked."
        return sign_in_page(request.scope, then, problems={"token": refusal})
    return _with_cookie(see_other(then), COOKIE, ticket, sessions.LIFETIME, secure=over_https(request))


@router.get("/sign-in/provider")
def go_to_provider(request: Request, then: str = "/", project: str = "") -> Response:
    then = _local(then) if len(then) <= _LONGEST_KEPT_PATH else "/"
    attempt = Attempt(then=then, project=project[: limits.NAME_CHARACTERS] or None)
    try:
        response = see_other(people.begin_sign_in(ledger_of(request), attempt))
    except TryLater as error:
        return sign_in_page(request.scope, then, error.message, status_of(error))
    kept = urlsafe_b64encode(attempt.model_dump_json().encode()).decode()
    return _with_cookie(response, _attempt_cookie(request), kept, _ATTEMPT_LIFETIME, secure=_is_secure(request))


@router.get(CALLBACK_PATH)
def return_from_provider(request: Request) -> Response:
    cookie, secure, then = _attempt_cookie(request), _is_secure(request), "/"
    try:
        attempt = _read_attempt(request, cookie)
        then = _local(attempt.then)
        ticket = people.finish_sign_in(ledger_of(request), attempt, request.query_params)
    except (Forbidden, TryLater) as error:
        return sign_in_page(request.scope, then, error.message, status_of(error))
    response = _with_cookie(see_other(then), COOKIE, ticket, sessions.PERSON_LIFETIME, secure=secure)
    response.delete_cookie(cookie, httponly=True, secure=secure)
    return response


@router.post("/sign-out")
def sign_out(visit: Visitor, _form: Form) -> Response:
    leave_review(visit.ledger, visit.caller, visit.ticket)
    sessions.sign_out(visit.ledger, visit.ticket)
    response = see_other("/sign-in")
    response.delete_cookie(COOKIE, httponly=True, secure=over_https(visit.request))
    return response


def _local(path: str) -> str:
    return path if _LOCAL_PATH.fullmatch(path) else "/"


def _with_cookie(response: Response, name: str, value: str, lifetime: timedelta, *, secure: bool) -> Response:
    # Lax, so that a link in an alert opens its page, and the provider's redirect brings the attempt back.
    response.set_cookie(name, value, int(lifetime.total_seconds()), httponly=True, samesite="lax", secure=secure)
    return response


def _is_secure(request: Request) -> bool:
    """Tell whether browsers use HTTPS. A redirect has no Origin to say so, and a proxy may add nothing."""
    return people.provider_settings(ledger_of(request)).public_url.startswith("https:")


def _attempt_cookie(request: Request) -> str:
    # The prefix keeps another host of the same domain from planting an attempt of its own.
    return "__Host-hitrate_attempt" if _is_secure(request) else "hitrate_attempt"


def _read_attempt(request: Request, cookie: str) -> Attempt:
    try:
        return Attempt.model_validate_json(urlsafe_b64decode(request.cookies.get(cookie, "")))
    except ValueError:
        raise Forbidden("This sign-in took too long, or began in another browser. Try again.") from None
