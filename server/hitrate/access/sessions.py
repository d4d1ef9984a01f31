"""Signing a browser in.

Its ticket is a token's id and 256 random bits, and says nothing of the token's secret. The database
keeps a digest of the ticket together with the token's hash. So every replica knows the ticket, it
dies when the token is revoked or replaced, and reading the database is not enough to make one.
"""

import re
import secrets
from datetime import timedelta
from typing import NamedTuple

from hitrate.access.queries import sessions
from hitrate.access.queries.tokens import find_live_token
from hitrate.access.tokens import ADMIN, authenticate, hash_secret
from hitrate.domain.access import Caller
from hitrate.domain.errors import Unauthorized
from hitrate.ledger.context import Ledger
from hitrate.store.database import Transaction
from hitrate.store.hidden_projects import require_visible

LIFETIME = timedelta(days=14)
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
    if not (parts := _TICKET.fullmatch(ticket)):
        return None
    if int(parts[1]) == _ADMIN_ID:
        admin = ledger.settings.admin_token
        return _Holder(ADMIN, hash_secret(ticket + hash_secret(admin.get_secret_value()))) if admin else None
    secret_hash = sessions.find_secret_hash(tx, int(parts[1]))
    if secret_hash is None or (token := find_live_token(tx, secret_hash, ledger.clock())) is None:
        return None
    return _Holder(token.caller(), hash_secret(ticket + secret_hash))
