"""Watching for outcomes that do not come, outcomes that match nothing, and too many escapes.

Each is an episode: one alert when it begins, closed when it ends, and another after a week if it goes on.
"""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial

from pydantic import TypeAdapter

from hitrate.alerts.models import OPEN_FOR, NewAlert
from hitrate.alerts.queries.alerts import find_restored_alert
from hitrate.domain.digests import digest
from hitrate.domain.phrases import counted
from hitrate.domain.rows import Series
from hitrate.ledger.context import Ledger
from hitrate.policy.queries.series_state import read_policy_states
from hitrate.reports.models.actions import ActionCounts
from hitrate.reports.queries.actions import count_actions
from hitrate.reports.stats.escape_ratio import escape_of, is_alarming
from hitrate.store.database import Transaction
from hitrate.store.saved_state import read_state, read_states
from hitrate.watchers.common import WatchResult, series_label, store_watch_result
from hitrate.watchers.queries import watched_rows
from hitrate.watchers.traffic import traffic_subject

HELD_TOO_LONG = timedelta(hours=1)
ESCAPE_WINDOW = timedelta(days=30)
# So that a cause which comes and goes raises one alert a day at most.
_QUIET_SECONDS = 86_400
# Counting escapes reads whole series, so a larger ledger waits longer between counts.
_ROWS_A_SECOND = 5_000


@dataclass(slots=True)
class AlertState:
    """Times are seconds since 1970."""

    key: str | None = None
    """Of the alert, while that is open."""
    restored_id: int | None = None
    """Of the alert, if it came from an export."""
    raised_at: float = 0
    inputs: list[float] = field(default_factory=list)
    """What the last look depended on."""
    looked_at: float = 0
    wake_at: float | None = None
    """When to look again though the inputs are the same."""
    from_seq: int = 0
    told_until: float = 0
    """What came by then was in an alert that has run its week, and raises no other."""
    told_overdue: int = 0
    """Likewise, how many of the overdue decisions."""
    alerted_overdue: int = 0
    """How many of the overdue decisions the open alert told of."""

    def is_stale(self, inputs: list[float], now: float) -> bool:
        return inputs != self.inputs or (self.wake_at is not None and self.wake_at <= now)

    def has_run_out(self, now: float) -> bool:
        return self.key is not None and now >= self.raised_at + OPEN_FOR.total_seconds()

    def go_on(
        self, tx: Transaction, watch_result: WatchResult, now: datetime, describe: Callable[[str], NewAlert]
    ) -> None:
        """Raise an alert for a cause that holds, unless one is open. A restore brings alerts but not their episodes."""
        seconds = now.timestamp()
        if self.key is None and seconds >= self.raised_at + _QUIET_SECONDS:
            self.key = f"{watch_result.subject} {seconds}"
            new = describe(self.key)
            if not self.raised_at and (restored := find_restored_alert(tx, new, now)):
                self.restored_id, self.raised_at = restored.id, restored.raised_at.timestamp()
            else:
                self.restored_id, self.raised_at = None, seconds
                watch_result.raised.append(new)
        self.wake_at = self.raised_at + (OPEN_FOR.total_seconds() if self.key else _QUIET_SECONDS)

    def end(self, watch_result: WatchResult) -> None:
        watch_result.closed += [self.key] if self.key else []
        watch_result.closed_ids += [self.restored_id] if self.restored_id else []
        self.key = self.restored_id = self.wake_at = None


_ALERT_STATE = TypeAdapter(AlertState)
_Look = Callable[[Transaction, AlertState, WatchResult], None]


def watch_outcomes(ledger: Ledger) -> None:
    """A series is looked at only if its counts have changed, or a time has come."""
    now = ledger.clock()
    seconds = now.timestamp()
    with ledger.store.reading() as tx:
        totals = watched_rows.read_totals(tx)
        names = watched_rows.name_series(tx, totals.keys())
        subjects = {key: (digest("overdue", key), digest("escapes", key), traffic_subject(key)) for key in names}
        stored = read_states(tx, [subject for three in subjects.values() for subject in three])
        in_proofs = _overdue_in_proofs(tx, {key: project for key, (project, _) in names.items() if totals[key][2]})

    pause = sum(n + pending for n, _, pending, _ in totals.values()) // _ROWS_A_SECOND
    for series_id, (project, series) in names.items():
        overdue, escapes, traffic = subjects[series_id]
        n, hits, pending, _ = totals[series_id]
        late = in_proofs.get(series_id, 0)
        inputs: list[float] = [late]
        if (late or overdue in stored) and AlertState(**stored.get(overdue, {})).is_stale(inputs, seconds):
            _look(ledger, project, overdue, inputs, now, partial(_overdue, series, late, now))
        if stored.get(traffic, {}).get("automated"):
            alert_state, inputs = AlertState(**stored.get(escapes, {})), [n, hits, pending]
            if alert_state.is_stale(inputs, seconds) and seconds >= alert_state.looked_at + pause:
                _look(ledger, project, escapes, inputs, now, partial(_escapes, series_id, series, now))


def _overdue_in_proofs(tx: Transaction, projects: Mapping[int, str]) -> dict[int, int]:
    """Count the decisions of each series that its proofs take for misses because no outcome has come."""
    counts: dict[int, int] = {}
    for project in set(projects.values()):
        found = read_policy_states(tx, project, [key for key, own in projects.items() if own == project]).by_series
        counts |= {key: sum(one.overdue for one in standing.bins) for key, (standing, _) in found.items()}
    return counts


def watch_held_outcomes(ledger: Ledger) -> None:
    now = ledger.clock()
    with ledger.store.reading() as tx:
        projects = watched_rows.list_watched_projects(tx)
    for project in projects:
        _look(ledger, project, digest("unmatched", project), [], now, partial(_unmatched, now))


def _look(ledger: Ledger, project: str, subject: int, inputs: list[float], now: datetime, look: _Look) -> None:
    with ledger.store.reading() as tx:
        watch_result = WatchResult(project, subject, read_state(tx, project, subject))
        alert_state = _ALERT_STATE.validate_python(watch_result.was or {})
        alert_state.inputs = inputs
        look(tx, alert_state, watch_result)
    watch_result.states[project, subject] = asdict(alert_state)
    if asdict(alert_state) != watch_result.was:
        store_watch_result(ledger, watch_result, now)


def _overdue(
    series: Series, late: int, now: datetime, tx: Transaction, alert_state: AlertState, watch_result: WatchResult
) -> None:
    if alert_state.has_run_out(now.timestamp()):
        alert_state.key, alert_state.told_overdue = None, alert_state.alerted_overdue
    alert_state.told_overdue, alert_state.alerted_overdue = (
        min(alert_state.told_overdue, late),
        min(alert_state.alerted_overdue, late),
    )

    def describe(key: str) -> NewAlert:
        alert_state.alerted_overdue = late
        count = counted(late - alert_state.told_overdue, "decision")
        text = (
            f"Outcomes are overdue in {series_label(series)}, for at least {count}. A proof counts "
            "each as a miss until it comes. Report them, or answer them in the review queue."
        )
        return NewAlert(watch_result.project, "outcomes_overdue", key, series.category, series.judge, text)

    if late > alert_state.told_overdue:
        alert_state.go_on(tx, watch_result, now, describe)
    else:
        alert_state.end(watch_result)


def _unmatched(now: datetime, tx: Transaction, alert_state: AlertState, watch_result: WatchResult) -> None:
    """Follow the oldest outcome that has been held too long. The cursor passes each row once."""
    if alert_state.has_run_out(now.timestamp()):
        alert_state.key, alert_state.told_until = None, alert_state.raised_at - HELD_TOO_LONG.total_seconds()
    after, cutoff = datetime.fromtimestamp(alert_state.told_until, UTC), now - HELD_TOO_LONG
    late = watched_rows.first_unmatched(tx, watch_result.project, alert_state.from_seq, after, cutoff)
    alert_state.from_seq = late.seq

    def describe(key: str) -> NewAlert:
        count = watched_rows.count_unmatched(tx, watch_result.project, late.seq, after, cutoff)
        text = (
            f"At least {counted(count, 'outcome')} could not be matched to a decision within an hour. Check that "
            "the service sends the same refs as the agent, in the same project. GET /v1/outcomes/held lists them."
        )
        return NewAlert(watch_result.project, "outcomes_unmatched", key, None, None, text)

    if late.received_at is not None and late.received_at <= cutoff:
        alert_state.go_on(tx, watch_result, now, describe)
    else:
        alert_state.end(watch_result)
        alert_state.wake_at = (late.received_at + HELD_TOO_LONG).timestamp() if late.received_at else None


def _escapes(
    series_id: int, series: Series, now: datetime, tx: Transaction, alert_state: AlertState, watch_result: WatchResult
) -> None:
    counts = count_actions(tx, [series_id], now - ESCAPE_WINDOW).get(series_id, ActionCounts())
    # Where success is silence for a week, misses come first, and the settled rows alone would look dire.
    escape = escape_of(counts.auto, counts.auto_settled + counts.auto_provisional, counts.escapes)
    alert_state.looked_at = now.timestamp()
    if alert_state.has_run_out(now.timestamp()):
        alert_state.key = None
    if is_alarming(escape) or (alert_state.key and escape.advice == "tighten"):
        text = f"In {series_label(series)}, over the last {ESCAPE_WINDOW.days} days, {escape.text}"
        alert_state.go_on(
            tx,
            watch_result,
            now,
            lambda key: NewAlert(watch_result.project, "escape_ratio", key, series.category, series.judge, text),
        )
    else:
        alert_state.end(watch_result)
