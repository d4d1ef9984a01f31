"""The browsers that are signed in."""

from datetime import datetime
from typing import Any

from sqlalchemy import delete, exists, insert, or_, select

from hitrate.store.database import Transaction
from hitrate.store.tables.tokens import sign_ins, tokens

_MOST_FOR_A_TOKEN = 1_000


def insert_sign_in(
    tx: Transaction, digest: str, token_id: int, now: datetime, ends_at: datetime, person: dict[str, Any] | None = None
) -> None:
    """Store a session. Ended sessions and the token's oldest are deleted, so that no caller can fill the table."""
    of_token = select(sign_ins.c.digest).where(sign_ins.c.token_id == token_id)
    oldest = of_token.order_by(sign_ins.c.ends_at.desc()).offset(_MOST_FOR_A_TOKEN - 1)
    tx.execute(delete(sign_ins).where(or_(sign_ins.c.ends_at <= now, sign_ins.c.digest.in_(oldest))))
    tx.execute(insert(sign_ins).values(digest=digest, token_id=token_id, ends_at=ends_at, person=person))


def is_signed_in(tx: Transaction, digest: str, now: datetime) -> bool:
    return tx.execute(select(exists().where(sign_ins.c.digest == digest, sign_ins.c.ends_at > now))).scalar_one()


def find_person(tx: Transaction, digest: str) -> dict[str, Any] | None:
    return tx.execute(select(sign_ins.c.person).where(sign_ins.c.digest == digest)).scalar()


def delete_sign_in(tx: Transaction, digest: str) -> None:
    tx.execute(delete(sign_ins).where(sign_ins.c.digest == digest))


def find_secret_hash(tx: Transaction, token_id: int) -> str | None:
    return tx.execute(select(tokens.c.secret_hash).where(tokens.c.id == token_id)).scalar()
