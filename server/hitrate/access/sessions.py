"""Signing a browser in.

Its ticket is a token's id and 256 random bits, and says nothing of the token's secret. The database
keeps a digest of the ticket together with the token's hash. So every replica knows the ticket, it
dies when the token is revoked or replaced, and reading the database is not enough to make one.

A person who came through the provider has no token, so their digest takes the issuer in its place. The
grants are applied again on each request, to the groups and the address that they signed in with.
"""

import re
import secrets
from datetime import timedelta
from typing import NamedTuple

from hitrate.access.queries import sessions
from hitrate.access.queries.tokens import find_live_token
from hitrate.access.tokens import ADMIN, authenticate, hash_secret
from hitrate.domain.access import Caller
from hitrate.domain.digests import digest
from hitrate.domain.errors import Unauthorized
from hitrate.domain.sign_in import Person, granted_caller
from hitrate.ledger.context import Ledger
from hitrate.store.database import Transaction
from hitrate.store.hidden_projects import require_visible

LIFETIME = timedelta(days=14)
PERSON_LIFETIME = timedelta(hours=12)
"""Short, since the provider is not asked again, and may have disabled the person meanwhile."""
_PERSON_TICKET = "person."
# HITRATE_ADMIN_TOKEN has no row, and so no id of its own.
_ADMIN_ID = 0
_TICKET = re.compile(r"([0-9]{1,18})\.[\w-]+", re.ASCII)


class _Holder(NamedTuple):
    caller: Caller
    digest: str


def sign_in(ledger: Ledger, secret: str) -> str:
    """Start a session for the token whose secret this is, and return the ticket for the browser to keep."""
    authenticate(ledger, secret)
    secret_hash, now = hash_secret(secret), ledger.clock()

    def save(tx: Transaction) -> str:
        token = find_live_token(tx, secret_hash, now)
        token_id = token.id if token else _ADMIN_ID
        ticket = f"{token_id}.{secrets.token_urlsafe(32)}"
        sessions.insert_sign_in(tx, hash_secret(ticket + secret_hash), token_id, now, now + LIFETIME)
        return ticket

    return ledger.store.write(save)


def sign_in_person(ledger: Ledger, person: Person, project: str) -> str:
    """Start a session in one project for a person whom the provider has vouched for, and return its ticket."""
    ticket, now = _PERSON_TICKET + secrets.token_urlsafe(32), ledger.clock()
    # Below every token's id, so that the limit on sessions counts each person apart.
    holder_id = -1 - digest(person.subject) % 2**62
    kept = person.model_dump() | {"project": project}
    session = _person_digest(ledger, ticket)
    ledger.store.write(lambda tx: sessions.insert_sign_in(tx, session, holder_id, now, now + PERSON_LIFETIME, kept))
    return ticket


def signed_in_caller(ledger: Ledger, ticket: str) -> Caller:
    """Return the caller of a ticket's session, or raise `Unauthorized` if there is no such session."""
    with ledger.store.reading() as tx:
        holder = _holder(ledger, tx, ticket)
        if holder is None or not sessions.is_signed_in(tx, holder.digest, ledger.clock()):
            raise Unauthorized
        require_visible(tx, holder.caller.project)
    return holder.caller


def sign_out(ledger: Ledger, ticket: str) -> None:
    """End the ticket's session, so that a copy of the ticket is of no use."""
    with ledger.store.writing() as tx:
        if holder := _holder(ledger, tx, ticket):
            sessions.delete_sign_in(tx, holder.digest)


def _holder(ledger: Ledger, tx: Transaction, ticket: str) -> _Holder | None:
    """Return the caller that the ticket names and its session's digest, if that caller's token is live."""
    if ticket.startswith(_PERSON_TICKET):
        return _person_holder(ledger, tx, _person_digest(ledger, ticket))
    if not (parts := _TICKET.fullmatch(ticket)):
        return None
    if int(parts[1]) == _ADMIN_ID:
        admin = ledger.settings.admin_token
        return _Holder(ADMIN, hash_secret(ticket + hash_secret(admin.get_secret_value()))) if admin else None
    secret_hash = sessions.find_secret_hash(tx, int(parts[1]))
    if secret_hash is None or (token := find_live_token(tx, secret_hash, ledger.clock())) is None:
        return None
    return _Holder(token.caller(), hash_secret(ticket + secret_hash))


def _person_holder(ledger: Ledger, tx: Transaction, session: str) -> _Holder | None:
    if (oidc := ledger.settings.oidc) is None or (kept := sessions.find_person(tx, session)) is None:
        return None
    caller = granted_caller(oidc.grants, Person.model_validate(kept), kept["project"])
    return _Holder(caller, session) if caller else None


def _person_digest(ledger: Ledger, ticket: str) -> str:
    return hash_secret(ticket + (ledger.settings.oidc.issuer if ledger.settings.oidc else ""))
