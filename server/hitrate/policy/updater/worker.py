"""Keeping proofs and calibrators up with the outcomes. Any process may do it, and each step is taken once."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TypeVar

from hitrate.domain.errors import TryLater
from hitrate.ledger.context import Ledger
from hitrate.ledger.writer import Write
from hitrate.policy.updater.step import UpdateStep
from hitrate.store.database import Transaction
from hitrate.store.marks import PendingUpdate, list_at_risk, list_pending_updates, mark_series
from hitrate.store.read_then_write import read_then_save

T = TypeVar("T")

_PATIENCE_SECONDS = 5
"""How long a read that is about the policy itself helps to update it."""
_STEP_SECONDS = 0.5
_PROJECT_SECONDS = 2
_AT_RISK_SECONDS = 1
_BRIEF_SECONDS = 0.25
_RETRY_SECONDS = 0.02
_REST_FOR_A_SECOND, _LONGEST_REST_SECONDS = 10, 2.5
_ROWS_FITTED_A_STEP = 10_000
_LOCK_NAME = "learn"
"""Replicas of different versions must agree on this name, or they would update one project at once."""


def keep_policy_current(ledger: Ledger) -> None:
    """Updates the policy for the scheduler. For a moment after a long update, it updates only the series at risk.

    An update reads whole checkpoints and samples however few of their rows have changed, so under steady load fewer
    updates cost less for each write.
    """
    started = time.monotonic()
    if started < ledger.policy_rests_until:
        return _update_at_risk(ledger)
    update_policy_state(ledger)
    ended = time.monotonic()
    # One that used up its time has left a backlog.
    if ended - started < _PROJECT_SECONDS:
        ledger.policy_rests_until = ended + min(_REST_FOR_A_SECOND * (ended - started), _LONGEST_REST_SECONDS)


def update_policy_state(ledger: Ledger) -> None:
    """Updates every project's proofs and calibrators.

    Each project gets a limited time, so that one with a long import holds up no other for long. Between steps it
    looks for the series, in any project, that may have lost a proof, and updates those first.
    """
    with ledger.store.reading() as tx:
        pending = list_pending_updates(tx, ledger.clock())
    # The list begins with the series at risk, but a project's update goes on to its other series.
    look_at = time.monotonic() + (0 if any(series.at_risk for series in pending) else _STEP_SECONDS)

    def before_step() -> None:
        nonlocal look_at
        if time.monotonic() >= look_at:
            _update_at_risk(ledger)
            look_at = time.monotonic() + _STEP_SECONDS / 2

    for project, updates in _by_project(pending).items():
        _update_project(ledger, project, updates, _PROJECT_SECONDS, insist=False, before_step=before_step)


def _update_at_risk(ledger: Ledger) -> None:
    """Updates the series at risk for a limited time, so that the other work goes on however many they are."""
    deadline = time.monotonic() + _PROJECT_SECONDS
    with ledger.store.reading() as tx:
        by_project = _by_project(list_at_risk(tx, ledger.clock()))
    for project, updates in by_project.items():
        if time.monotonic() < deadline:
            _update_project(ledger, project, updates, _AT_RISK_SECONDS, insist=False)


def _by_project(pending: Iterable[PendingUpdate]) -> dict[str, list[PendingUpdate]]:
    by_project: dict[str, list[PendingUpdate]] = defaultdict(list)
    for series in pending:
        by_project[series.project].append(series)
    return by_project


def update_before_read(ledger: Ledger, project: str, patient: bool) -> None:
    """Update a project's proofs and calibrators, so that a read shows every write so far.

    A command does all the pending work. A server's scheduler will do that anyway, so there a request helps for
    only a short time, and one that is not `patient` does not join a long update at all.
    """
    with ledger.store.reading() as tx:
        pending = list_pending_updates(tx, ledger.clock(), project)
    if pending and not ledger.runs_scheduler:
        _update_project(ledger, project, pending, math.inf, insist=True)
    elif pending and (patient or not any(series.behind for series in pending)):
        with suppress(TryLater):
            _update_project(ledger, project, pending, _PATIENCE_SECONDS if patient else _BRIEF_SECONDS, insist=True)


def _update_project(
    ledger: Ledger,
    project: str,
    pending: Sequence[PendingUpdate],
    seconds: float,
    *,
    insist: bool,
    before_step: Callable[[], None] = lambda: None,
) -> None:
    """Updates the series in order, for up to `seconds`. Without `insist`, it gives way to a replica that is at it."""
    deadline = time.monotonic() + seconds
    rows_to_fit = math.inf if seconds >= _PATIENCE_SECONDS else _ROWS_FITTED_A_STEP
    series_ids = [series.series_id for series in pending]
    unmarked = [series.series_id for series in pending if not series.marked]
    with suppress(TimeoutError):
        if unmarked:
            _in_next_commit(ledger, project, lambda tx: mark_series(tx, unmarked), deadline)
        while series_ids and time.monotonic() < deadline:
            paused_at = time.monotonic()
            before_step()
            deadline += time.monotonic() - paused_at
            if not ledger.policy_lock.acquire(timeout=_seconds_left(deadline)):
                return
            try:
                update = UpdateStep(project=project, now=ledger.clock(), rows_to_fit=rows_to_fit)
                taken = _step(ledger, update, series_ids, deadline)
            finally:
                ledger.policy_lock.release()
            if taken:
                series_ids = update.unfinished
            elif insist:
                time.sleep(_RETRY_SECONDS)
            else:
                return


def _step(ledger: Ledger, update: UpdateStep, series_ids: Sequence[int], deadline: float) -> bool:
    """Computes and saves one step. Returns False if another process is at the same work."""
    until = min(deadline, time.monotonic() + _STEP_SECONDS)
    return read_then_save(
        ledger.store,
        (_LOCK_NAME, update.project),
        read=lambda tx: update.compute(tx, series_ids, until),
        save=update.save,
        queue=lambda save: _in_next_commit(ledger, update.project, save, deadline),
    )


def _in_next_commit(ledger: Ledger, project: str, work: Callable[[Transaction], T], deadline: float) -> T:
    """Runs `work`, which changes no decision, in the transaction of the writer's next commit."""
    return ledger.writer.submit(Write(project, lambda batch: work(batch.tx))).result(_seconds_left(deadline))


def _seconds_left(deadline: float) -> float:
    return min(max(deadline - time.monotonic(), _BRIEF_SECONDS), 86_400)
