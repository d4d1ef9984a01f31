"""Working outcomes out again after the rule `grades` has changed.

Each project saves which rules its graded decisions follow, and how far a pass has got. So a pass that is cut short
goes on in any process.
"""

import math
import time
from functools import partial

from hitrate.domain.digests import digest
from hitrate.domain.fields import compact_json
from hitrate.grades.outcomes import apply_grades
from hitrate.grades.queries.graded import graded_after, projects_with_policies
from hitrate.ledger.batch import Batch
from hitrate.ledger.context import Ledger
from hitrate.ledger.writer import Write
from hitrate.policy.queries.versions import read_policy
from hitrate.store.database import Transaction, lock
from hitrate.store.saved_state import read_state, save_state
from hitrate.store.tallies import wait_for_writers

# A decision that loses its outcome is loaded with its text, which may hold 1 MiB.
_AT_ONCE = 200
_PATIENCE_SECONDS = 5


def follow_grade_rules(ledger: Ledger) -> None:
    """Finish applying the rule `grades` in every project."""
    with ledger.store.reading() as tx:
        projects = projects_with_policies(tx)
    for project in projects:
        _follow(ledger, project, _PATIENCE_SECONDS)


def follow_before_read(ledger: Ledger, project: str, patient: bool) -> None:
    """Apply a changed rule before a read. On a server, only a `patient` read helps, and for a short time."""
    if not ledger.runs_scheduler:
        _follow(ledger, project, math.inf)
    elif patient:
        _follow(ledger, project, _PATIENCE_SECONDS)


def _follow(ledger: Ledger, project: str, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with ledger.store.reading() as tx:
            key = _rules_in_force(tx, project)
            state = read_state(tx, project, _subject(project)) or {"rules": None, "after_seq": None}
            if state["rules"] == key and state["after_seq"] is None:
                return
            found = graded_after(tx, project, state["after_seq"], _AT_ONCE) if state["rules"] == key else None
        if found is None:
            ledger.store.write(partial(_begin, project=project))
            continue
        job_ids = [job_id for _, job_id in found]
        moved_on = {**state, "after_seq": found[-1][0] if len(found) == _AT_ONCE else None}
        step = partial(_step, job_ids=job_ids, before=state, after=moved_on)
        ledger.writer.run(Write(project, step, job_ids))


def _begin(tx: Transaction, project: str) -> None:
    # A batch that read the old rules must have committed before the pass looks for its grades.
    wait_for_writers(tx)
    lock(tx, "grade_rules", project)
    save_state(tx, project, _subject(project), {"rules": _rules_in_force(tx, project), "after_seq": 0})


def _step(batch: Batch, job_ids: list[str], before: object, after: object) -> None:
    apply_grades(batch, [staged for job_id in job_ids if (staged := batch.by_job_id.get(job_id))])
    lock(batch.tx, "grade_rules", batch.project)
    subject = _subject(batch.project)
    if read_state(batch.tx, batch.project, subject) == before:
        save_state(batch.tx, batch.project, subject, after)


def _rules_in_force(tx: Transaction, project: str) -> str | None:
    """Return a digest of the project's rules for grades, or `None` if it has none."""
    policy = read_policy(tx, project)
    levels = {"": policy.project_rules, **policy.category_rules}
    rules = [[name, level["grades"]] for name, level in sorted(levels.items()) if "grades" in level]
    return str(digest(compact_json(rules))) if rules else None


def _subject(project: str) -> int:
    return digest("grade_rules", project)
