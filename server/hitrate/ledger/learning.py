"""Keeping proofs and calibrators up with the outcomes. Any process may do it, and each step is taken once."""

import math
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from hitrate.domain.errors import TryLater
from hitrate.ledger.context import Ledger
from hitrate.ledger.lessons import Lesson
from hitrate.ledger.outcomes import settle_due
from hitrate.ledger.writer import Write
from hitrate.store.database import try_lock
from hitrate.store.decisions import due_to_settle
from hitrate.store.standings import Owed, list_owed
from hitrate.store.tallies import mark_changes

PATIENCE_SECONDS = 5
"""For a read that is about the policy itself."""
_STEP_SECONDS = 0.5
_TURN_SECONDS = 2
_GLANCE_SECONDS = 0.25
_RETRY_SECONDS = 0.02
_ROWS_FITTED_A_STEP = 10_000


def learn(ledger: Ledger) -> None:
    """The chore. Projects take turns, so that one with a long import holds up no other for long."""
    with ledger.store.reading() as tx:
        owed = list_owed(tx, ledger.clock())
    by_project: dict[str, list[Owed]] = defaultdict(list)
    for one in owed:
        by_project[one.project].append(one)
    for project, own in by_project.items():
        _work(ledger, project, own, _TURN_SECONDS, insist=False)


def catch_up(ledger: Ledger, project: str, patience: float = _GLANCE_SECONDS) -> None:
    """Call before reading the project's policy or tables, so that they show every write so far.

    A command does all that is owed. A server's chore will do that anyway, so there a request helps
    for only `patience` seconds, and a glance does not join a long catch-up at all.
    """
    with ledger.store.reading() as tx:
        due, owed = due_to_settle(tx, ledger.clock(), 1), list_owed(tx, ledger.clock(), project)
    if due:
        settle_due(ledger)
        with ledger.store.reading() as tx:
            owed = list_owed(tx, ledger.clock(), project)
    if owed and not ledger.kept_up:
        _work(ledger, project, owed, math.inf, insist=True)
    elif owed and (patience > _GLANCE_SECONDS or not any(one.behind for one in owed)):
        with suppress(TryLater):
            _work(ledger, project, owed, patience, insist=True)


def _work(ledger: Ledger, project: str, owed: Sequence[Owed], seconds: float, *, insist: bool) -> None:
    """Without `insist`, the work is left to any other replica that is at it."""
    deadline = time.monotonic() + seconds
    rows_to_fit = math.inf if seconds >= PATIENCE_SECONDS else _ROWS_FITTED_A_STEP
    series_ids = {one.series_id for one in owed}
    unmarked = [(one.series_id, 0) for one in owed if not one.marked]
    with suppress(TimeoutError):
        if unmarked:
            ledger.writer.submit(Write(project, lambda batch: mark_changes(batch.tx, unmarked))).result(_left(deadline))
        while series_ids and time.monotonic() < deadline and ledger.learning.acquire(timeout=_left(deadline)):
            try:
                lesson = Lesson(project, ledger.clock(), rows_to_fit)
                taken = _step(ledger, lesson, series_ids, deadline)
            finally:
                ledger.learning.release()
            if taken:
                series_ids = lesson.unfinished
            elif insist:
                time.sleep(_RETRY_SECONDS)
            else:
                return


def _step(ledger: Ledger, lesson: Lesson, series_ids: set[int], deadline: float) -> bool:
    until = min(deadline, time.monotonic() + _STEP_SECONDS)
    if not ledger.store.is_postgres:
        with ledger.store.reading() as tx:
            lesson.study(tx, series_ids, until)
        # SQLite's write lock goes to whoever asks at the right moment, so this queues with the other writes.
        return ledger.writer.submit(Write(lesson.project, lambda batch: lesson.keep(batch.tx))).result(_left(deadline))
    with ledger.store.writing() as tx:
        if not try_lock(tx, "learn", lesson.project):
            return False
        lesson.study(tx, series_ids, until)
        return lesson.keep(tx)


def _left(deadline: float) -> float:
    return min(max(deadline - time.monotonic(), _GLANCE_SECONDS), 86_400)
