"""Each decision's random number, which decides whether it owes an outcome."""

import hmac
import secrets
from collections.abc import Callable

from hitrate.domain.digests import digest
from hitrate.domain.rows import Decision
from hitrate.store.database import Transaction, lock
from hitrate.store.saved_state import WHOLE_LEDGER, read_state, save_state

SECRET_SUBJECT = digest("draw secret")


def read_secret(tx: Transaction) -> bytes:
    """Returns the ledger's secret for draws, and makes it on first use. No answer or export holds it."""
    if "draw secret" not in tx.info:
        if (stored := read_state(tx, WHOLE_LEDGER, SECRET_SUBJECT)) is None:
            lock(tx, "draw secret")
            if (stored := read_state(tx, WHOLE_LEDGER, SECRET_SUBJECT)) is None:
                save_state(tx, WHOLE_LEDGER, SECRET_SUBJECT, made := secrets.token_hex(32))
                # The connection does not remember it yet, since this transaction may be rolled back.
                return made.encode()
        tx.info["draw secret"] = stored.encode()
    secret: bytes = tx.info["draw secret"]
    return secret


def draws_of(secret: bytes, project: str) -> Callable[[Decision], float]:
    """Returns what gives a decision its number from 0 up to 1, the same whenever the project is asked that question."""
    keyed = hmac.new(secret, f"{project}\n".encode(), "sha256")

    def draw_for(row: Decision) -> float:
        hashed = keyed.copy()
        hashed.update(_subject(row).encode())
        return (int.from_bytes(hashed.digest()[:8]) >> 11) / 2**53

    return draw_for


def _subject(row: Decision) -> str:
    if row.question_digest is not None:
        return f"question {row.question_digest}"
    return f"job {row.job_id}" if row.ref is None else f"ref {row.ref}"
