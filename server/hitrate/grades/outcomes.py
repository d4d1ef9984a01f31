"""Turning a decision's grades into its outcome, by the rule `grades`.

The winning grade is copied into the history of outcomes, as an entry that names its grader. None is added while an
explicit outcome stands, so an explicit one is always the later of the two, and so the current one.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial

from hitrate.domain.grades import GradeRecord, GradeResult, GradeRule, current_grades
from hitrate.domain.outcomes import current_entry, new_entry, resolve, show_current
from hitrate.domain.requests import OutcomeRequest
from hitrate.ledger.batch import Batch
from hitrate.ledger.staged_decision import StagedDecision
from hitrate.policy.queries.versions import read_policy
from hitrate.store.grades import find_grades


class Grading:
    """The grades of some of a batch's decisions, and the rules that read them."""

    def __init__(self, batch: Batch, staged_decisions: Iterable[StagedDecision]) -> None:
        self.batch = batch
        seqs = {staged.stored_seq for staged in staged_decisions if staged.stored_seq}
        self._stored = find_grades(batch.tx, seqs, text=False)
        policy = cache(partial(read_policy, batch.tx, batch.project))
        self._rules: Callable[[str], list[GradeRule]] = cache(lambda category: policy().rules(category).grades)

    def history(self, staged: StagedDecision) -> list[GradeRecord]:
        """Return the decision's grades, oldest first. Those that were stored come without their text."""
        return [*self._stored.get(staged.stored_seq or 0, ()), *self.batch.new_grades.get(staged, ())]

    def apply(self, staged: StagedDecision) -> None:
        """Give the decision the outcome that its grades earn, or take away one that they have ceased to earn."""
        row, batch = staged.row, self.batch
        if row.status != "done" or not (history := self.history(staged)):
            return
        current = current_entry(staged.history)
        if current is not None and current.grade is None:
            return
        winner = _winner(history, self._rules(row.category))
        if winner is not None:
            grade, result = winner
            if current is not None and (current.grade, current.result) == (grade.name, result):
                return
            request = OutcomeRequest(job_id=row.job_id, correct=result == "hit", occurred_at=grade.occurred_at)
            entry = new_entry(row, request, grade.token_name, batch.now)
            entry.grade = grade.name
            resolve(entry, row, batch.options(staged) if row.option_count == 2 else ())
            staged.history.append(entry)
            row.entries += 1
        elif current is not None:
            batch.rewrite([staged])
            for entry in staged.history:
                if entry.grade is not None and entry.retracted_at is None:
                    entry.retracted_at = batch.now
        else:
            return
        staged.changed = True
        show_current(row, staged.history, batch.now)


def apply_grades(batch: Batch, staged_decisions: Sequence[StagedDecision]) -> None:
    """Bring the outcome of each decision into line with its grades."""
    grading = Grading(batch, staged_decisions)
    for staged in staged_decisions:
        grading.apply(staged)


def _winner(history: Sequence[GradeRecord], rules: Sequence[GradeRule]) -> tuple[GradeRecord, GradeResult] | None:
    """Return the first listed grade that is present and can be read, and what it says."""
    current = current_grades(history)
    for rule in rules:
        grade = current.get(rule.name)
        if rule.earns and grade and (result := rule.read(grade.truth, grade.number, grade.label_key)):
            return grade, result
    return None
