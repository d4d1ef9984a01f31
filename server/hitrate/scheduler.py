"""The tasks that a server does with no request. Every replica runs them, so each is safe to repeat."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hitrate.alerts.webhook import deliver_alerts
from hitrate.decisions.erase import erase_expired
from hitrate.domain.errors import TryLater
from hitrate.grades.rule_changes import follow_grade_rules
from hitrate.learning.ledger_learning import follow_examples
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import settle_due
from hitrate.policy.updater.worker import keep_policy_current
from hitrate.reports.specs import finish_declarations
from hitrate.telemetry.expiry import expire_held_content
from hitrate.transfer.restore import undo_abandoned_restores
from hitrate.watchers.outcomes import watch_held_outcomes, watch_outcomes
from hitrate.watchers.traffic import watch_traffic

log = logging.getLogger(__name__)

Task = Callable[[Ledger], object]


def keep_leases(ledger: Ledger) -> None:
    """Renews this process's leases on judge jobs, and takes over those that have lapsed."""
    ledger.jobs.keep_leases()


# Each task, and the seconds between its runs. It has a thread of its own, so a slow one delays no other.
TASKS: list[tuple[Task, float]] = [
    (keep_leases, 3),
    (settle_due, 1),
    (keep_policy_current, 1),
    (deliver_alerts, 2),
    (follow_examples, 2),
    (follow_grade_rules, 2),
    (watch_traffic, 5),
    (watch_outcomes, 5),
    (undo_abandoned_restores, 5),
    (watch_held_outcomes, 60),
    (finish_declarations, 300),
    (erase_expired, 600),
    (expire_held_content, 600),
]


@contextmanager
def run_scheduler(ledger: Ledger) -> Iterator[None]:
    """Runs every task in the background until the block ends."""
    stop = threading.Event()
    threads = [
        threading.Thread(target=_repeat, args=(ledger, task, seconds, stop), name=task.__name__, daemon=True)
        for task, seconds in TASKS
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


def _repeat(ledger: Ledger, task: Task, seconds: float, stop: threading.Event) -> None:
    while True:
        pause = seconds
        try:
            task(ledger)
        except TryLater as error:
            log.warning("%s must wait. %s", task.__name__, error)
            pause = min(seconds, error.retry_after_seconds)
        except Exception:
            log.exception("%s failed", task.__name__)
        if stop.wait(pause):
            return
