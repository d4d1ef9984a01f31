"""Who is asking for a page, what they sent, and whether it came from one of our own forms."""

import asyncio
import hmac
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Annotated

from fastapi import Depends, Request

from hitrate.access.sessions import signed_in_caller
from hitrate.domain.access import Caller
from hitrate.domain.errors import Forbidden
from hitrate.domain.fields import Model, parse
from hitrate.doors.gate import caller_of, ledger_of
from hitrate.doors.host_check import is_local_neighbour
from hitrate.doors.web.navigation import Section, open_sections
from hitrate.ledger.context import Ledger

COOKIE = "hitrate_session"
_ALIKE = 0.8
_MOST_FIELDS = 4_000
_NOT_OURS = "This form did not come from the dashboard, or is from an earlier sign-in. Reload the page and try again."


@dataclass(frozen=True, slots=True)
class Visit:
    """One request for a page, with its ledger and its caller."""

    request: Request
    ledger: Ledger
    caller: Caller
    ticket: str
    """Empty for a caller with the bearer header. It is also the reviewer's seat."""

    @property
    def form_key(self) -> str:
        """What each form must send back. Only a page shown to this browser holds it."""
        return hmac.new(self.ticket.encode(), b"form", "sha256").hexdigest() if self.ticket else ""

    @property
    def sections(self) -> list[Section]:
        return open_sections(self.caller)

    @property
    def origin(self) -> str:
        return f"{'https' if over_https(self.request) else 'http'}://{self.request.headers['host']}"

    def query(self, model: type[Model]) -> Model:
        """Parse the query string into `model`. A filter that was left blank is not set.

        A misspelt filter is refused. Other parameters are ignored, since mail and chat programs add their own to links.
        """
        sent, fields = self.request.query_params.items(), model.model_fields
        meant = {name: value for name, value in sent if value.strip() and get_close_matches(name, fields, 1, _ALIKE)}
        return parse(model, meant)


def over_https(request: Request) -> bool:
    """Say whether the browser used HTTPS. It names its scheme in the Origin of a form, whatever a proxy passes on."""
    return any(request.headers.get(name, "").lower().startswith("https") for name in ("origin", "x-forwarded-proto"))


async def _visit(request: Request) -> Visit:
    ledger, ticket = ledger_of(request), ""
    if "hitrate.caller" not in request.scope and (ticket := request.cookies.get(COOKIE, "")):
        request.scope["hitrate.caller"] = await asyncio.to_thread(signed_in_caller, ledger, ticket)
    visit = request.scope["hitrate.visit"] = Visit(request, ledger, caller_of(request), ticket)
    return visit


Visitor = Annotated[Visit, Depends(_visit)]


async def read_form(request: Request) -> dict[str, str]:
    """Read a posted form, and refuse one from another origin.

    The gate has refused other sites. Another port of this machine is the same site to a cookie, so it is refused
    here.
    """
    headers = request.headers
    if site := headers.get("sec-fetch-site"):
        foreign = site not in ("same-origin", "none")
    else:
        foreign = is_local_neighbour(headers.get("host", ""), headers.get("origin", ""))
    if foreign:
        raise Forbidden(_NOT_OURS)
    async with request.form(max_files=0, max_fields=_MOST_FIELDS) as form:
        return {name: str(value) for name, value in form.items()}


async def _signed_form(visit: Visitor) -> dict[str, str]:
    form = await read_form(visit.request)
    if not hmac.compare_digest(form.pop("form_key", "").encode(errors="replace"), visit.form_key.encode()):
        raise Forbidden(_NOT_OURS)
    return form


Form = Annotated[dict[str, str], Depends(_signed_form)]
