"""Signing in with a token, and out."""

import re
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from hitrate.access import sessions
from hitrate.domain.errors import Unauthorized
from hitrate.doors.gate import ledger_of
from hitrate.doors.web.responses import see_other, sign_in_page
from hitrate.doors.web.visits import COOKIE, Form, Visitor, over_https, read_form

router = APIRouter()

# A browser reads //host and /\host as another site, and drops tabs and newlines before it looks.
_LOCAL_PATH = re.compile(r"/(?![/\\])[!-~]*")


@router.get("/sign-in")
def show_form() -> Response:
    return sign_in_page("/", status=200)


@router.post("/sign-in")
def sign_in(request: Request, form: Annotated[dict[str, str], Depends(read_form)]) -> Response:
    then = form["then"] if _LOCAL_PATH.fullmatch(form.get("then", "")) else "/"
    try:
        ticket = sessions.sign_in(ledger_of(request), form.get("token", "").strip())
    except Unauthorized:
        return sign_in_page(then, "That is not a token of this server, or it has been revoked.")
    response = see_other(then)
    seconds = int(sessions.LIFETIME.total_seconds())
    # Lax, so that a link in an alert opens its page.
    response.set_cookie(COOKIE, ticket, seconds, httponly=True, samesite="lax", secure=over_https(request))
    return response


@router.post("/sign-out")
def sign_out(visit: Visitor, _form: Form) -> Response:
    sessions.sign_out(visit.ledger, visit.ticket)
    response = see_other("/sign-in")
    response.delete_cookie(COOKIE, httponly=True, secure=over_https(visit.request))
    return response
