"""What the watchers share. Every replica runs them, and the first to store its result raises the alerts."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from hitrate.alerts.models import NewAlert
from hitrate.alerts.queries.alerts import add_alert, close_alert, dismiss_alert
from hitrate.domain.rows import Series
from hitrate.ledger.context import Ledger
from hitrate.store.database import Transaction, lock
from hitrate.store.saved_state import read_state, save_state


@dataclass(slots=True)
class WatchResult:
    """What one check by a watcher found. It is stored whole or not at all."""

    project: str
    subject: int
    previous_state: Any
    """The subject's state when the check began."""
    states: dict[tuple[str, int], Any] = field(default_factory=dict)
    """The states to save, by project and subject."""
    raised: list[NewAlert] = field(default_factory=list)
    closed: list[str] = field(default_factory=list)
    """The keys of the project's alerts whose cause has ended."""
    closed_ids: list[int] = field(default_factory=list)
    """The ids of restored alerts whose cause has ended, since their keys are not known."""


def store_watch_result(ledger: Ledger, watch_result: WatchResult, now: datetime) -> bool:
    """Save the states, and raise and close the alerts.

    Returns False, with nothing stored, if another replica has stored a result since the check began.
    """

    def work(tx: Transaction) -> bool:
        lock(tx, "watch", watch_result.subject)
        if read_state(tx, watch_result.project, watch_result.subject) != watch_result.previous_state:
            return False
        for (project, subject), state in watch_result.states.items():
            save_state(tx, project, subject, state)
        for key in watch_result.closed:
            close_alert(tx, watch_result.project, key, now)
        for alert_id in watch_result.closed_ids:
            dismiss_alert(tx, watch_result.project, alert_id, now)
        for new in sorted(watch_result.raised, key=lambda alert: alert.project):
            add_alert(tx, new, now)
        return True

    return ledger.store.write(work)


def series_label(series: Series) -> str:
    """Name a series as the text of an alert does."""
    names = ", ".join(f"{kind} {name}" for kind, name in (("judge", series.judge), ("version", series.version)) if name)
    return f'"{series.category}"' + (f" ({names})" if names else "")
