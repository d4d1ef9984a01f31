"""Clearing what SQLite keeps of erased text: pages in its log, and scraps of rows that once moved between pages."""

import secrets
import time
from datetime import datetime

from hitrate.domain.digests import digest
from hitrate.domain.errors import Overloaded
from hitrate.store.database import Store, Transaction, is_postgres
from hitrate.store.engines import LOCK_WAIT_SECONDS
from hitrate.store.saved_state import WHOLE_LEDGER, read_state, save_state

# The digests are stored, so their words cannot change.
_REQUESTED, _NOT_BEFORE = digest("scrub owed"), digest("scrub rested at")
_PATIENCE_SECONDS = 20
# Writes wait while the file is rebuilt, so a scrub that nobody waits for takes at most a hundredth of the time.
_REST_FACTOR = 100


def request_scrub(tx: Transaction) -> None:
    """Note, in the transaction that erases text, that the file must be scrubbed. A crash then loses neither."""
    if not is_postgres(tx):
        save_state(tx, WHOLE_LEDGER, _REQUESTED, secrets.token_hex(8))


def scrub(store: Store, now: datetime, *, urgent: bool) -> None:
    """Rebuild the file and empty its log, if any text has been erased since that was last done."""
    with store.reading() as tx:
        request = read_state(tx, WHOLE_LEDGER, _REQUESTED)
        if request is None or (not urgent and now.timestamp() < (read_state(tx, WHOLE_LEDGER, _NOT_BEFORE) or 0)):
            return
        tx.commit()
        # First too, so that a long read which would make the rebuild vain is found before writes wait for it.
        _empty_log(tx)
        started = time.monotonic()
        tx.exec_driver_sql("VACUUM")
        _empty_log(tx)
    with store.writing() as tx:
        save_state(tx, WHOLE_LEDGER, _NOT_BEFORE, now.timestamp() + _REST_FACTOR * (time.monotonic() - started))
        if read_state(tx, WHOLE_LEDGER, _REQUESTED) == request:
            save_state(tx, WHOLE_LEDGER, _REQUESTED, None)


def _empty_log(tx: Transaction) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    # Writers queue behind a checkpoint that is waiting for a reader, so each try is short.
    tx.exec_driver_sql("PRAGMA busy_timeout = 100")
    try:
        while tx.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
            if time.monotonic() > deadline:
                raise Overloaded("The text is blanked, but a long read keeps older pages in SQLite's log.", 5)
            time.sleep(0.2)
    finally:
        tx.exec_driver_sql(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1000}")
