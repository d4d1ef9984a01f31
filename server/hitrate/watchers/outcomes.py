"""Watching for outcomes that do not come, outcomes that match nothing, and too many escapes.

Each cause raises one alert when it begins, closes it when it ends, and raises another after a week if it lasts.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Annotated

from pydantic import Field, TypeAdapter

from hitrate.alerts.models import OPEN_FOR, NewAlert
from hitrate.alerts.queries.alerts import find_restored_alert
from hitrate.domain.digests import digest
from hitrate.domain.phrases import counted
from hitrate.domain.rows import Series
from hitrate.ledger.context import Ledger
from hitrate.policy.queries.series_state import read_policy_states
from hitrate.reports.models.actions import ActionCounts
from hitrate.reports.queries.actions import count_actions
from hitrate.reports.stats.escape_ratio import escape_of, is_alarming, with_provisional_hits
from hitrate.store.database import Transaction
from hitrate.store.grades import count_held_grades
from hitrate.store.items import has_members_or_shadows
from hitrate.store.saved_state import read_state, read_states
from hitrate.store.series import find_series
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
    """What is remembered of one cause of alerts.

    Times are seconds since 1970. An alias is the key under which a field is stored.
    """

    key: str | None = None
    """The key of the alert, while that is open."""
    restored_id: int | None = None
    """The id of the alert, if it came from an export."""
    raised_at: float = 0
    inputs: list[float] = field(default_factory=list)
    """The counts that the last check depended on."""
    checked_at: Annotated[float, Field(alias="looked_at")] = 0
    wake_at: float | None = None
    """When to check again, even if the inputs are the same."""
    from_seq: int = 0
    alerted_until: Annotated[float, Field(alias="told_until")] = 0
    """Unmatched outcomes received by this time were in an alert that has expired, so they raise no new one."""
    overdue_alerted_before: Annotated[int, Field(alias="told_overdue")] = 0
    """How many of the overdue decisions were in an alert that has expired, and so raise no new one."""
    alerted_overdue: int = 0
    """How many of the overdue decisions the open alert reported."""
    no_auto: bool = False
    """Whether the last count of escapes found no `auto` decision in its window."""

    def is_stale(self, inputs: list[float], now: float) -> bool:
        """Say whether the cause needs checking again."""
        return inputs != self.inputs or (self.wake_at is not None and self.wake_at <= now)

    def has_expired(self, now: float) -> bool:
        return self.key is not None and now >= self.raised_at + OPEN_FOR.total_seconds()

    def keep_open(
        self, tx: Transaction, watch_result: WatchResult, now: datetime, describe: Callable[[str], NewAlert]
    ) -> None:
        """Raise an alert for a cause that holds, unless one is open.

        A restore brings alerts without this state, so a restored alert that is still open is adopted.
        """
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
        """Close the alert, if one is open, because its cause has ended."""
        watch_result.closed += [self.key] if self.key else []
        watch_result.closed_ids += [self.restored_id] if self.restored_id else []
        self.key = self.restored_id = self.wake_at = None


_ALERT_STATE = TypeAdapter(AlertState)
_Check = Callable[[Transaction, AlertState, WatchResult], None]


def watch_outcomes(ledger: Ledger) -> None:
    """Raise and close the alerts for overdue outcomes and for escapes.

    A series is checked only if its counts have changed, or its `wake_at` has come.
    """
    now = ledger.clock()
    seconds = now.timestamp()
    with ledger.store.reading() as tx:
        totals = watched_rows.read_totals(tx)
        names = find_series(tx, totals.keys())
        subjects = {key: (digest("overdue", key), digest("escapes", key), traffic_subject(key)) for key in names}
        stored = read_states(tx, [subject for three in subjects.values() for subject in three])
        in_proofs = _overdue_in_proofs(tx, {key: project for key, (project, _) in names.items() if totals[key].pending})
        restored = watched_rows.list_restored_projects(tx)

    def state_of(subject: int) -> AlertState:
        return _ALERT_STATE.validate_python(stored.get(subject, {}))

    pause = sum(total.n + total.pending + total.unchecked for total in totals.values()) // _ROWS_A_SECOND
    for series_id, (project, series) in names.items():
        overdue_subject, escapes_subject, traffic = subjects[series_id]
        n, hits, pending, _ = totals[series_id]
        overdue = in_proofs.get(series_id, 0)
        inputs: list[float] = [overdue]
        if (overdue or overdue_subject in stored) and state_of(overdue_subject).is_stale(inputs, seconds):
            check = partial(_check_overdue, series_id, series, overdue, now)
            _run_check(ledger, project, overdue_subject, inputs, now, check)
        # The traffic watcher passes over restored decisions, so only a count can show whether any had `auto`.
        if stored.get(traffic, {}).get("automated") or (project in restored and not state_of(escapes_subject).no_auto):
            alert_state, inputs = state_of(escapes_subject), [n, hits, pending]
            if alert_state.is_stale(inputs, seconds) and seconds >= alert_state.checked_at + pause:
                _run_check(
                    ledger, project, escapes_subject, inputs, now, partial(_check_escapes, series_id, series, now)
                )


def _overdue_in_proofs(tx: Transaction, projects: Mapping[int, str]) -> dict[int, int]:
    """Count the decisions of each series that its proofs take for misses because no outcome has come."""
    counts: dict[int, int] = {}
    for project in set(projects.values()):
        found = read_policy_states(
            tx, project, [key for key, its_project in projects.items() if its_project == project]
        ).by_series
        counts |= {key: sum(bin.overdue for bin in state.bins) for key, (state, _) in found.items()}
    return counts


def watch_held_outcomes(ledger: Ledger) -> None:
    """Raise and close each project's alerts for outcomes and for grades that match no decision."""
    now = ledger.clock()
    with ledger.store.reading() as tx:
        projects = watched_rows.list_watched_projects(tx)
    for project in projects:
        _run_check(ledger, project, digest("unmatched", project), [], now, partial(_check_unmatched, now))
        _run_check(ledger, project, digest("unmatched grades", project), [], now, partial(_check_held_grades, now))


def _run_check(ledger: Ledger, project: str, subject: int, inputs: list[float], now: datetime, check: _Check) -> None:
    """Run `check` on the subject's saved state, and store the result if it changed that state."""
    with ledger.store.reading() as tx:
        watch_result = WatchResult(project, subject, read_state(tx, project, subject))
        alert_state = _ALERT_STATE.validate_python(watch_result.previous_state or {})
        alert_state.inputs = inputs
        check(tx, alert_state, watch_result)
    new_state = watch_result.states[project, subject] = _ALERT_STATE.dump_python(alert_state, by_alias=True)
    if new_state != watch_result.previous_state:
        store_watch_result(ledger, watch_result, now)


def _check_overdue(
    series_id: int,
    series: Series,
    overdue: int,
    now: datetime,
    tx: Transaction,
    alert_state: AlertState,
    watch_result: WatchResult,
) -> None:
    if alert_state.has_expired(now.timestamp()):
        alert_state.key, alert_state.overdue_alerted_before = None, alert_state.alerted_overdue
    alert_state.overdue_alerted_before, alert_state.alerted_overdue = (
        min(alert_state.overdue_alerted_before, overdue),
        min(alert_state.alerted_overdue, overdue),
    )

    def describe(key: str) -> NewAlert:
        alert_state.alerted_overdue = overdue
        count = counted(overdue - alert_state.overdue_alerted_before, "decision")
        text = (
            f"Outcomes are overdue in {series_label(series)}, for at least {count}. A proof counts "
            "each as a miss until it comes. Report them, or answer them in the review queue."
        )
        if has_members_or_shadows(tx, [series_id]):
            text += (
                " Where it chose differently as a shadow or in a cascade, report best for the decision that the "
                "caller got, since correct grades only the same choice."
            )
        return NewAlert(watch_result.project, "outcomes_overdue", key, series.category, series.judge, text)

    if overdue > alert_state.overdue_alerted_before:
        alert_state.keep_open(tx, watch_result, now, describe)
    else:
        alert_state.end(watch_result)


def _late_period(now: datetime, alert_state: AlertState) -> tuple[datetime, datetime]:
    """Return the times between which a held report is late and was in no expired alert."""
    if alert_state.has_expired(now.timestamp()):
        alert_state.key, alert_state.alerted_until = None, alert_state.raised_at - HELD_TOO_LONG.total_seconds()
    return datetime.fromtimestamp(alert_state.alerted_until, UTC), now - HELD_TOO_LONG


def _check_held_grades(now: datetime, tx: Transaction, alert_state: AlertState, watch_result: WatchResult) -> None:
    after, cutoff = _late_period(now, alert_state)

    def describe(key: str) -> NewAlert:
        count = count_held_grades(tx, watch_result.project, after, cutoff, watched_rows.MOST_COUNTED)
        text = (
            f"At least {counted(count, 'grade')} could not be matched to a decision within an hour. Check that "
            "the grader sends the same refs as the agent, in the same project. GET /v1/grades/held lists them."
        )
        return NewAlert(watch_result.project, "outcomes_unmatched", key, None, None, text)

    if count_held_grades(tx, watch_result.project, after, cutoff, 1):
        alert_state.keep_open(tx, watch_result, now, describe)
    else:
        alert_state.end(watch_result)


def _check_unmatched(now: datetime, tx: Transaction, alert_state: AlertState, watch_result: WatchResult) -> None:
    """Follow the oldest outcome that has been held too long. The cursor passes each row once."""
    after, cutoff = _late_period(now, alert_state)
    oldest = watched_rows.first_unmatched(tx, watch_result.project, alert_state.from_seq, after, cutoff)
    alert_state.from_seq = oldest.seq

    def describe(key: str) -> NewAlert:
        count = watched_rows.count_unmatched(tx, watch_result.project, oldest.seq, after, cutoff)
        text = (
            f"At least {counted(count, 'outcome')} could not be matched to a decision within an hour. Check that "
            "the service sends the same refs as the agent, in the same project. GET /v1/outcomes/held lists them."
        )
        return NewAlert(watch_result.project, "outcomes_unmatched", key, None, None, text)

    if oldest.received_at is not None and oldest.received_at <= cutoff:
        alert_state.keep_open(tx, watch_result, now, describe)
    else:
        alert_state.end(watch_result)
        alert_state.wake_at = (oldest.received_at + HELD_TOO_LONG).timestamp() if oldest.received_at else None


def _check_escapes(
    series_id: int, series: Series, now: datetime, tx: Transaction, alert_state: AlertState, watch_result: WatchResult
) -> None:
    counts = count_actions(tx, [series_id], now - ESCAPE_WINDOW).get(series_id, ActionCounts())
    # Where success is silence for a week, misses come first, and the settled rows alone would look dire.
    escape = escape_of(with_provisional_hits(counts))
    alert_state.checked_at, alert_state.no_auto = now.timestamp(), not counts.auto
    if alert_state.has_expired(now.timestamp()):
        alert_state.key = None
    if is_alarming(escape) or (alert_state.key and escape.advice == "tighten"):
        text = f"In {series_label(series)}, over the last {ESCAPE_WINDOW.days} days, {escape.text}"
        alert_state.keep_open(
            tx,
            watch_result,
            now,
            lambda key: NewAlert(watch_result.project, "escape_ratio", key, series.category, series.judge, text),
        )
    else:
        alert_state.end(watch_result)
