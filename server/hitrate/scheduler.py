"""The chores that a server does with no request. Every replica runs them, so each is safe to repeat."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hitrate.alerts.webhook import deliver_alerts
from hitrate.decisions.erase import erase_expired
from hitrate.domain.errors import TryLater
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import settle_due
from hitrate.policy.updater.worker import update_policy_state
from hitrate.reports.specs import finish_declarations
from hitrate.transfer.restore import undo_abandoned_restores
from hitrate.watchers.outcomes import watch_held_outcomes, watch_outcomes
from hitrate.watchers.traffic import watch_traffic

log = logging.getLogger(__name__)

Task = Callable[[Ledger], object]


def keep_leases(ledger: Ledger) -> None:
    ledger.jobs.keep_leases()


# Each chore, and the seconds between its runs. It has a thread of its own, so a slow one delays no other.
TASKS: list[tuple[Task, float]] = [
    (keep_leases, 3),
    (settle_due, 1),
    (update_policy_state, 1),
    (deliver_alerts, 2),
    (watch_traffic, 5),
    (watch_outcomes, 5),
    (undo_abandoned_restores, 5),
    (watch_held_outcomes, 60),
    (finish_declarations, 300),
    (erase_expired, 600),
]


@contextmanager
def run_scheduler(ledger: Ledger) -> Iterator[None]:
    stop = threading.Event()
    threads = [
        threading.Thread(target=_repeat, args=(ledger, chore, seconds, stop), name=chore.__name__, daemon=True)
        for chore, seconds in TASKS
    ]
    ledger.runs_scheduler = True
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        ledger.runs_scheduler = False
        stop.set()
        for thread in threads:
            thread.join(5)


def _repeat(ledger: Ledger, chore: Task, seconds: float, stop: threading.Event) -> None:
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
