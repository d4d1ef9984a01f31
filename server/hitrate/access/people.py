"""Letting in the people whom the provider vouches for: to the dashboard, and to /mcp.

The provider's module is imported where it is used, so that a server with no provider never loads Authlib.
"""

import hmac
import secrets
from collections.abc import Mapping
from dataclasses import replace

from pydantic import BaseModel, Field

from hitrate.access.sessions import sign_in_person
from hitrate.domain.access import AGENT_SCOPES, Caller
from hitrate.domain.errors import Forbidden, NotFound
from hitrate.domain.sign_in import OidcSettings, Person, granted_caller
from hitrate.ledger.context import Ledger
from hitrate.store.hidden_projects import require_visible

CALLBACK_PATH = "/sign-in/callback"


def _random() -> str:
    return secrets.token_urlsafe(32)


class Attempt(BaseModel):
    """A sign-in that is under way. The browser that began it keeps it, so any replica can finish it."""

    then: str
    """The page to open afterwards."""
    project: str | None
    state: str = Field(default_factory=_random)
    nonce: str = Field(default_factory=_random)
    verifier: str = Field(default_factory=_random)


def provider_settings(ledger: Ledger) -> OidcSettings:
    if ledger.settings.oidc is None:
        raise NotFound("This server has no sign-in provider. HITRATE_OIDC_ISSUER names one.")
    return ledger.settings.oidc


def begin_sign_in(ledger: Ledger, attempt: Attempt) -> str:
    """Return the provider's URL to send the browser to."""
    oidc = provider_settings(ledger)
    from hitrate.access.provider import authorization_url

    back = oidc.public_url + CALLBACK_PATH
    return authorization_url(oidc, back, state=attempt.state, nonce=attempt.nonce, verifier=attempt.verifier)


def finish_sign_in(ledger: Ledger, attempt: Attempt, answer: Mapping[str, str]) -> str:
    """Check the provider's answer, start a session for the person, and return its ticket."""
    oidc = provider_settings(ledger)
    from hitrate.access.provider import redeem_code

    same_state = hmac.compare_digest(answer.get("state", "").encode(errors="replace"), attempt.state.encode())
    if not same_state or answer.get("iss", oidc.issuer) != oidc.issuer:
        raise Forbidden("That answer is for another sign-in than the last one that this browser began. Try again.")
    if "code" not in answer:
        raise Forbidden("The provider did not sign you in. It refused, or the sign-in was cancelled.")
    back = oidc.public_url + CALLBACK_PATH
    person = redeem_code(oidc, back, answer["code"], nonce=attempt.nonce, verifier=attempt.verifier)
    return sign_in_person(ledger, person, _admitted(oidc, person, attempt.project).project)


def agent_caller(ledger: Ledger, access_token: str) -> Caller:
    """Return the caller of one of the provider's access tokens, with no more than an agent's scopes."""
    oidc = provider_settings(ledger)
    from hitrate.access.provider import read_access_token

    person, consented = read_access_token(oidc, access_token)
    caller = _admitted(oidc, person, None)
    # A token that names either of our scopes was limited to those that it names.
    allowed = [scope for scope in AGENT_SCOPES if scope in consented] or AGENT_SCOPES
    if not (scopes := frozenset(scope for scope in allowed if caller.may(scope))):
        raise Forbidden(f"{caller.name!r} has no grant of {' or '.join(allowed)} in the project {caller.project!r}.")
    with ledger.store.reading_unqueued() as tx:
        require_visible(tx, caller.project)
    return replace(caller, scopes=scopes)


def _admitted(oidc: OidcSettings, person: Person, project: str | None) -> Caller:
    if (caller := granted_caller(oidc.grants, person, project)) is None:
        where = "this server" if project is None else "that project"
        unverified = "" if person.email else " The provider gave no verified address for you."
        raise Forbidden(
            f"{person.name!r} has no access to {where}.{unverified} "
            "Whoever runs it can add your group or address to the grants in hitrate.toml."
        )
    return caller
