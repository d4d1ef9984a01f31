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
"""For a read that is about the policy itself."""
_STEP_SECONDS = 0.5
_TURN_SECONDS = 2
_AT_RISK_SECONDS = 1
_BRIEF_SECONDS = 0.25
_RETRY_SECONDS = 0.02
_ROWS_FITTED_A_STEP = 10_000


def update_policy_state(ledger: Ledger) -> None:
    """The chore that updates every project's proofs and calibrators.

    Projects take turns, so that one with a long import holds up no other for long. Between steps it
    looks for the series, in any project, that may have lost a proof, and updates those first.
    """
    with ledger.store.reading() as tx:
        owed = list_pending_updates(tx, ledger.clock())
    # The list begins with the series at risk, but a project's turn goes on to its other series.
    look_at = time.monotonic() + (0 if any(series.at_risk for series in owed) else _STEP_SECONDS)

    def before_step() -> None:
        nonlocal look_at
        if time.monotonic() >= look_at:
            _update_at_risk(ledger)
            look_at = time.monotonic() + _STEP_SECONDS / 2

    for project, own in _by_project(owed).items():
        _work(ledger, project, own, _TURN_SECONDS, insist=False, before_step=before_step)


def _update_at_risk(ledger: Ledger) -> None:
    """Gives the series at risk one turn, which leaves the rest of the work a share however many they are."""
    deadline = time.monotonic() + _TURN_SECONDS
    with ledger.store.reading() as tx:
        by_project = _by_project(list_at_risk(tx, ledger.clock()))
    for project, own in by_project.items():
        if time.monotonic() < deadline:
            _work(ledger, project, own, _AT_RISK_SECONDS, insist=False)


def _by_project(owed: Iterable[PendingUpdate]) -> dict[str, list[PendingUpdate]]:
    by_project: dict[str, list[PendingUpdate]] = defaultdict(list)
    for series in owed:
        by_project[series.project].append(series)
    return by_project


def update_before_read(ledger: Ledger, project: str, patient: bool) -> None:
    """Update a project's proofs and calibrators, so that a read shows every write so far.

    A command does all the pending work. A server's scheduler will do that anyway, so there a request helps for
    only a short time, and one that is not `patient` does not join a long update at all.
    """
    with ledger.store.reading() as tx:
        owed = list_pending_updates(tx, ledger.clock(), project)
    if owed and not ledger.runs_scheduler:
        _work(ledger, project, owed, math.inf, insist=True)
    elif owed and (patient or not any(series.behind for series in owed)):
        with suppress(TryLater):
            _work(ledger, project, owed, _PATIENCE_SECONDS if patient else _BRIEF_SECONDS, insist=True)


def _work(
    ledger: Ledger,
    project: str,
    owed: Sequence[PendingUpdate],
    seconds: float,
    *,
    insist: bool,
    before_step: Callable[[], None] = lambda: None,
) -> None:
    """Updates the series in order, for up to `seconds`. Without `insist`, it gives way to a replica that is at it."""
    deadline = time.monotonic() + seconds
    rows_to_fit = math.inf if seconds >= _PATIENCE_SECONDS else _ROWS_FITTED_A_STEP
    series_ids = [series.series_id for series in owed]
    unmarked = [series.series_id for series in owed if not series.marked]
    with suppress(TimeoutError):
        if unmarked:
            _in_next_commit(ledger, project, lambda tx: mark_series(tx, unmarked), deadline)
        while series_ids and time.monotonic() < deadline:
            paused_at = time.monotonic()
            before_step()
            deadline += time.monotonic() - paused_at
            if not ledger.learning.acquire(timeout=_left(deadline)):
                return
            try:
                update = UpdateStep(project, ledger.clock(), rows_to_fit)
                taken = _step(ledger, update, series_ids, deadline)
            finally:
                ledger.learning.release()
            if taken:
                series_ids = update.unfinished
            elif insist:
                time.sleep(_RETRY_SECONDS)
            else:
                return


def _step(ledger: Ledger, update: UpdateStep, series_ids: Sequence[int], deadline: float) -> bool:
    until = min(deadline, time.monotonic() + _STEP_SECONDS)
    return read_then_save(
        ledger.store,
        ("learn", update.project),
        read=lambda tx: update.compute(tx, series_ids, until),
        save=update.keep,
        queue=lambda save: _in_next_commit(ledger, update.project, save, deadline),
    )


def _in_next_commit(ledger: Ledger, project: str, work: Callable[[Transaction], T], deadline: float) -> T:
    """Runs `work`, which changes no decision, in the transaction of the writer's next commit."""
    return ledger.writer.submit(Write(project, lambda batch: work(batch.tx))).result(_left(deadline))


def _left(deadline: float) -> float:
    return min(max(deadline - time.monotonic(), _BRIEF_SECONDS), 86_400)
