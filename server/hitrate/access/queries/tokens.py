"""Tokens, and their allowance of calls to a judge."""

from datetime import datetime

from sqlalchemy import insert, select, text, update

from hitrate.domain.access import NewToken, Token
from hitrate.store.database import Transaction
from hitrate.store.tables.tokens import tokens

_COUNT_CALL = text(
    "INSERT INTO allowances (project, token_name, minute, calls) VALUES (:project, :token_name, :minute, 1) "
    "ON CONFLICT (project, token_name) DO UPDATE SET minute = excluded.minute, "
    "calls = CASE WHEN allowances.minute = excluded.minute THEN allowances.calls + 1 ELSE 1 END RETURNING calls"
)
"""Written out, since SQLAlchemy compiles an upsert again each time that it runs."""


def insert_token(tx: Transaction, token: NewToken, secret_hash: str, now: datetime) -> Token:
    new = insert(tokens).values(**token.model_dump(), secret_hash=secret_hash, created_at=now)
    return Token.model_validate(dict(tx.execute(new.returning(tokens)).mappings().one()))


def find_live_token(tx: Transaction, secret_hash: str, now: datetime) -> Token | None:
    row = tx.execute(select(tokens).where(tokens.c.secret_hash == secret_hash)).mappings().first()
    token = Token.model_validate(dict(row)) if row else None
    return token if token and token.state(now) == "live" else None


def list_tokens(tx: Transaction, project: str | None) -> list[Token]:
    query = select(tokens) if project is None else select(tokens).where(tokens.c.project == project)
    return [Token.model_validate(dict(row)) for row in tx.execute(query.order_by(tokens.c.id)).mappings()]


def revoke_token(tx: Transaction, token_id: int, now: datetime) -> bool:
    """Revoke a token, and tell whether it had not been revoked before."""
    unrevoked = update(tokens).where(tokens.c.id == token_id, tokens.c.revoked_at.is_(None))
    return tx.execute(unrevoked.values(revoked_at=now)).rowcount == 1


def count_call(tx: Transaction, project: str, token_name: str, minute: int) -> int:
    """Count one call, and return how many this token name has made in `minute`, on all replicas."""
    return int(tx.execute(_COUNT_CALL, {"project": project, "token_name": token_name, "minute": minute}).scalar_one())
