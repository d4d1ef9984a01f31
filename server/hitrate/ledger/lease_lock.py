"""A lock for long work, across processes. It is a lease and needs no open transaction, so it works behind a pooler."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from hitrate.domain.errors import TryLater
from hitrate.ledger.context import Ledger
from hitrate.store.database import Transaction, lock
from hitrate.store.saved_state import read_state, save_state

_LEASE_SECONDS = 15
_RENEW_SECONDS = 3
_POLL_SECONDS = 0.25


@contextmanager
def lease_lock(ledger: Ledger, project: str, subject: int, on_wait: Callable[[], None]) -> Iterator[None]:
    """Hold the lock on `subject`. If another process has it, call `on_wait` once and wait.

    A process that dies loses the lock within seconds.
    """
    owner, done = secrets.token_hex(8), threading.Event()

    def hold(seconds: int) -> bool:
        def work(tx: Transaction) -> bool:
            # Replicas of every version must take the same lock, so its name cannot change.
            lock(tx, "turn", subject)
            now, held = ledger.clock().timestamp(), read_state(tx, project, subject)
            if held and held["owner"] != owner and held["until"] > now:
                return False
            save_state(tx, project, subject, {"owner": owner, "until": now + seconds} if seconds else None)
            return True

        return ledger.store.write(work)

    def renew() -> None:
        while not done.wait(_RENEW_SECONDS):
            with suppress(TryLater):
                hold(_LEASE_SECONDS)

    if not hold(_LEASE_SECONDS):
        on_wait()
        while not hold(_LEASE_SECONDS):
            time.sleep(_POLL_SECONDS)
    renewer = threading.Thread(target=renew, name="lease", daemon=True)
    renewer.start()
    try:
        yield
    finally:
        done.set()
        renewer.join()
        with suppress(TryLater):
            hold(0)
