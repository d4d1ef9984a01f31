"""Making, checking and revoking tokens."""

import hashlib
import hmac
import secrets
import time

from hitrate.access.audit import audit
from hitrate.access.queries import tokens
from hitrate.domain.access import (
    AGENT_SCOPES,
    DEFAULT_PROJECT,
    OPERATOR,
    PERSON_PREFIX,
    SCOPES,
    Caller,
    IssuedToken,
    NewToken,
    Token,
)
from hitrate.domain.errors import Conflict, Invalid, NotFound, Unauthorized
from hitrate.ledger.context import Ledger
from hitrate.store.database import Transaction, lock
from hitrate.store.hidden_projects import require_visible

_BELIEVED_SECONDS = 1.0
ADMIN = Caller(DEFAULT_PROJECT, "admin", frozenset(SCOPES))
_FIRST_TOKENS = (
    NewToken(name="agent", scopes=list(AGENT_SCOPES)),
    NewToken(name="service", scopes=["outcomes"]),
    NewToken(name="admin", scopes=["admin"]),
)


def hash_secret(secret: str) -> str:
    """Return the hash under which a secret is stored. A secret has 256 random bits, so a fast hash is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def remembered_caller(ledger: Ledger, secret: str) -> Caller | None:
    """Return the secret's caller if it was authenticated a moment ago, without asking the database."""
    caller, until = ledger.callers.get(hash_secret(secret), (None, 0.0))
    return caller if time.monotonic() < until else None


def authenticate(ledger: Ledger, secret: str) -> Caller:
    """Return the caller whose secret this is, and remember it briefly. Raises `Unauthorized` if there is none."""
    secret_hash, until = hash_secret(secret), time.monotonic() + _BELIEVED_SECONDS
    admin = ledger.settings.admin_token
    with ledger.store.reading_unqueued() as tx:
        if admin is not None and hmac.compare_digest(secret_hash, hash_secret(admin.get_secret_value())):
            caller = ADMIN
        elif (token := tokens.find_live_token(tx, secret_hash, ledger.clock())) is not None:
            caller = token.caller()
        else:
            raise Unauthorized
        require_visible(tx, caller.project)
    ledger.callers[secret_hash] = caller, until
    return caller


def wait_for_remembered_callers() -> None:
    """Return once every replica will ask the database again before it accepts a token."""
    time.sleep(_BELIEVED_SECONDS)


def create_token(ledger: Ledger, token: NewToken) -> str:
    """Store a token and return its secret, which cannot be read again. A name may be reused, to rotate a token."""
    return ledger.store.write(lambda tx: issue_token(ledger, tx, token, OPERATOR)).secret


def create_first_tokens(ledger: Ledger) -> dict[str, str]:
    """Create the agent, service and admin tokens if there has never been one, and return their secrets by name."""
    if ledger.settings.admin_token is not None:
        return {}
    with ledger.store.writing() as tx:
        lock(tx, "first tokens")
        if tokens.list_tokens(tx, None):
            return {}
        return {token.name: issue_token(ledger, tx, token, OPERATOR).secret for token in _FIRST_TOKENS}


def list_tokens(ledger: Ledger, project: str | None) -> list[Token]:
    with ledger.store.reading() as tx:
        return tokens.list_tokens(tx, project)


def revoke_token(ledger: Ledger, project: str | None, name_or_id: str) -> Token:
    """Revoke the live token with this name or id, and return once no replica accepts it."""
    live = [token for token in list_tokens(ledger, project) if token.state(ledger.clock()) == "live"]
    found = [t for t in live if str(t.id) == name_or_id] or [t for t in live if t.name == name_or_id]
    if not found:
        raise NotFound(f"No live token is called {name_or_id!r}. `hitrate token list` shows them.")
    if len(found) > 1:
        ids = ", ".join(str(token.id) for token in found)
        raise Conflict(f"Several tokens are called {name_or_id!r}. Revoke one by its id: {ids}.")
    return revoke(ledger, found[0], OPERATOR)


def revoke(ledger: Ledger, token: Token, actor: str) -> Token:
    """Revoke a token in the name of `actor`, and return once no replica accepts it."""
    now = ledger.clock()

    def save(tx: Transaction) -> None:
        if tokens.revoke_token(tx, token.id, now):
            audit(tx, Caller(token.project, actor, frozenset()), "token_revoked", now, id=token.id, name=token.name)

    ledger.store.write(save)
    wait_for_remembered_callers()
    return token.model_copy(update={"revoked_at": token.revoked_at or now})


def issue_token(ledger: Ledger, tx: Transaction, token: NewToken, actor: str) -> IssuedToken:
    """Store a token in the name of `actor`, and return it with its secret."""
    secret, now = f"hr_{secrets.token_urlsafe(32)}", ledger.clock()
    if token.name.startswith(PERSON_PREFIX):
        raise Invalid(f"Names that begin with {PERSON_PREFIX} are kept for people who sign in.", fields=["name"])
    if token.expires_at is not None and token.expires_at <= now:
        raise Invalid("The expiry must be in the future.", fields=["expires_at"])
    stored = tokens.insert_token(tx, token, hash_secret(secret), now)
    details = stored.model_dump(include={"id", "name", "scopes", "expires_at"})
    audit(tx, Caller(token.project, actor, frozenset()), "token_created", now, **details)
    return IssuedToken(**dict(stored), secret=secret)
