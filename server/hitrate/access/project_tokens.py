"""What a project's admin may do with tokens. Each use case reaches the caller's project alone."""

from hitrate.access import tokens
from hitrate.domain.access import OPERATOR, Caller, IssuedToken, NewToken, Token, TokenRequest, Tokens
from hitrate.domain.errors import Invalid, NotFound
from hitrate.ledger.context import Ledger


def grant_token(ledger: Ledger, caller: Caller, request: TokenRequest) -> IssuedToken:
    """Make a token for the caller's project, which lasts no longer than the caller's own."""
    caller.require("admin")
    if request.name == OPERATOR:
        raise Invalid(f"The name {OPERATOR} stands for the command line in the audit log.", fields=["name"])
    if caller.expires_at is not None and (request.expires_at is None or request.expires_at > caller.expires_at):
        raise Invalid(
            f"Your own token expires at {caller.expires_at:%Y-%m-%d %H:%M} UTC, so this one must expire by then.",
            fields=["expires_at"],
        )
    scopes = list(dict.fromkeys(request.scopes))
    token = NewToken(name=request.name, project=caller.project, scopes=scopes, expires_at=request.expires_at)
    return ledger.store.write(lambda tx: tokens.issue_token(ledger, tx, token, caller.name))


def list_project_tokens(ledger: Ledger, caller: Caller) -> Tokens:
    caller.require("admin")
    return Tokens(tokens=tokens.list_tokens(ledger, caller.project))


def revoke_project_token(ledger: Ledger, caller: Caller, token_id: int) -> Token:
    """Revoke a token, and return once no replica accepts it. Revoking it again changes nothing."""
    for token in list_project_tokens(ledger, caller).tokens:
        if token.id == token_id:
            return tokens.revoke(ledger, token, caller.name)
    raise NotFound(f"No token {token_id} in this project. GET /v1/tokens lists their ids.")
