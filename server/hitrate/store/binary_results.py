"""Reading large values without Postgres's spelling each byte as two hex digits."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Executable, event

from hitrate.store.database import Transaction, is_postgres


def read_as_binary(tx: Transaction, statement: Executable) -> Sequence[Any]:
    """Return the statement's rows, which Postgres sends in its binary format."""
    if not is_postgres(tx):
        return tx.execute(statement).all()
    from psycopg.pq import Format

    def ask_for_binary(_tx: Transaction, cursor: Any, *_statement: object) -> None:
        cursor.format = Format.BINARY

    # SQLAlchemy has no option for it.
    event.listen(tx, "before_cursor_execute", ask_for_binary)
    try:
        return tx.execute(statement).all()
    finally:
        event.remove(tx, "before_cursor_execute", ask_for_binary)
