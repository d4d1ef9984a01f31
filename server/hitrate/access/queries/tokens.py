"""Tokens, and their allowance of calls to a judge."""

from datetime import datetime

from sqlalchemy import case, insert, select, update
from sqlalchemy.dialects import postgresql, sqlite

from hitrate.domain.access import NewToken, Token
from hitrate.store.database import Transaction, is_postgres
from hitrate.store.tables.tokens import allowances, tokens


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
    new = postgresql.insert(allowances) if is_postgres(tx) else sqlite.insert(allowances)
    calls = case((allowances.c.minute == minute, allowances.c.calls + 1), else_=1)
    upsert = new.values(project=project, token_name=token_name, minute=minute, calls=1).on_conflict_do_update(
        index_elements=["project", "token_name"], set_={"minute": minute, "calls": calls}
    )
    return int(tx.execute(upsert.returning(allowances.c.calls)).scalar_one())
