"""Taking grades."""

from collections.abc import Sequence

from hitrate.domain import limits
from hitrate.domain.access import Caller
from hitrate.domain.answers import Receipt, receipt_for
from hitrate.domain.decisions import placeholder
from hitrate.domain.errors import HitrateError, NotDecided, TooLarge, UnknownDecision
from hitrate.domain.grades import GradeRequest
from hitrate.domain.requests import OutcomeRules
from hitrate.grades.admission import admit, new_grade
from hitrate.grades.outcomes import Grading
from hitrate.ledger.batch import Batch
from hitrate.ledger.context import Ledger
from hitrate.ledger.item_results import map_items, parse_items
from hitrate.ledger.writer import Write

DEFAULT_RULES = OutcomeRules()


async def record_grades(
    ledger: Ledger, caller: Caller, values: Sequence[object], rules: OutcomeRules = DEFAULT_RULES
) -> list[Receipt | HitrateError]:
    """Store grades, and return a receipt or an error for each."""
    caller.require("outcomes")
    items = await parse_items(GradeRequest, values)
    good = [item for item in items if isinstance(item, GradeRequest)]
    job_ids = [item.job_id for item in good if item.job_id]
    refs = [item.ref for item in good if item.ref and not item.job_id]

    def apply(batch: Batch) -> list[Receipt | HitrateError]:
        named = [*map(batch.by_job_id.get, job_ids), *map(batch.by_ref.get, refs)]
        grading = Grading(batch, filter(None, named))
        return map_items(lambda item: take_grade(grading, caller, item, rules), items)

    return await ledger.writer.commit(Write(caller.project, apply, job_ids, refs))


def take_grade(grading: Grading, caller: Caller, request: GradeRequest, rules: OutcomeRules) -> Receipt:
    """Add one grade to its decision's history, or hold it under its ref if the decision has not come yet."""
    batch = grading.batch
    staged = batch.find(request.job_id, request.ref)
    if rules.unmatched == "skip" and (staged is None or staged.row.status == "awaited"):
        return Receipt("skipped", request.job_id, request.ref)
    if staged is None:
        if request.job_id is not None or request.ref is None:
            raise UnknownDecision(request.job_id or "")
        staged = batch.add(placeholder(caller, request.ref, batch.now))
    row = staged.row
    if row.status not in ("done", "awaited"):
        raise NotDecided(row.status)

    history = grading.history(staged)
    grade = new_grade(request, len(history) + 1, caller.name, batch.now)
    admission = admit(grade, history, rules)
    if admission == "new":
        if len(history) >= limits.HISTORY_ENTRIES:
            raise TooLarge(f"This decision is at the limit of {limits.HISTORY_ENTRIES} grades in its history.")
        batch.new_grades.setdefault(staged, []).append(grade)
        staged.changed = True
        grading.apply(staged)
    if row.status == "awaited":
        return Receipt("held" if admission == "new" else admission, None, row.ref)
    return receipt_for("stored" if admission == "new" else admission, row, outcome=row.outcome)
