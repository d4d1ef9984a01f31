"""The chores that a server does with no request. Every replica runs them, so each is safe to repeat."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hitrate.domain.errors import TryLater
from hitrate.ledger.context import Ledger
from hitrate.ledger.erasing import erase_expired
from hitrate.ledger.outcomes import settle_due
from hitrate.ledger.specs import finish_declarations

log = logging.getLogger(__name__)

Chore = Callable[[Ledger], object]


def keep_leases(ledger: Ledger) -> None:
    ledger.jobs.keep_leases()


# Each chore, and the seconds between its runs. It has a thread of its own, so a slow one delays no other.
CHORES: list[tuple[Chore, float]] = [
    (keep_leases, 3),
    (settle_due, 1),
    (finish_declarations, 300),
    (erase_expired, 600),
]


@contextmanager
def upkeep(ledger: Ledger) -> Iterator[None]:
    stop = threading.Event()
    threads = [
        threading.Thread(target=_repeat, args=(ledger, chore, seconds, stop), name=chore.__name__, daemon=True)
        for chore, seconds in CHORES
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join(5)


def _repeat(ledger: Ledger, chore: Chore, seconds: float, stop: threading.Event) -> None:
    while True:
        pause = seconds
        try:
            chore(ledger)
        except TryLater as error:
            log.warning("%s must wait. %s", chore.__name__, error)
            pause = min(seconds, error.retry_after_seconds)
        except Exception:
            log.exception("%s failed", chore.__name__)
        if stop.wait(pause):
            return
