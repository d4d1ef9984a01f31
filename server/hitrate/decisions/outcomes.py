"""Taking outcomes."""

import asyncio
from collections.abc import Sequence

from hitrate.decisions.compare_answers import match_references
from hitrate.domain import limits
from hitrate.domain.access import Caller
from hitrate.domain.answers import Receipt, receipt_for
from hitrate.domain.decisions import placeholder
from hitrate.domain.errors import Conflict, HitrateError, Invalid, NotDecided, TooLarge, UnknownDecision
from hitrate.domain.free_text import Matches, Unsure
from hitrate.domain.outcomes import admit, awaits_person, current_entry, new_entry, resolve, show_current, was_sent
from hitrate.domain.requests import OutcomeRequest, OutcomeRules
from hitrate.domain.rows import OutcomeRecord
from hitrate.ledger.batch import Batch
from hitrate.ledger.context import Ledger
from hitrate.ledger.item_results import keyed_write, parse_items
from hitrate.ledger.staged_decision import StagedDecision

DEFAULT_RULES = OutcomeRules()


async def record_outcomes(
    ledger: Ledger, caller: Caller, values: Sequence[object], rules: OutcomeRules = DEFAULT_RULES
) -> list[Receipt | HitrateError]:
    """Store reported outcomes, and return a receipt or an error for each."""
    caller.require("outcomes")
    items = await parse_items(OutcomeRequest, values)
    references = [item for item in items if isinstance(item, OutcomeRequest) and item.best is not None]
    matches = await asyncio.to_thread(match_references, ledger, caller, references) if references else None
    write = keyed_write(caller.project, items, lambda batch, item: take_outcome(batch, caller, item, rules, matches))
    return await ledger.writer.commit(write)


def take_outcome(
    batch: Batch, caller: Caller, request: OutcomeRequest, rules: OutcomeRules, matches: Matches | None = None
) -> Receipt:
    """Add one outcome to its decision's history, or hold it under its ref if the decision has not come yet."""
    staged = batch.find(request.job_id, request.ref)
    if rules.unmatched == "skip" and (staged is None or staged.row.status == "awaited"):
        return Receipt("skipped", request.job_id, request.ref)
    if staged is None:
        if request.job_id is not None or request.ref is None:
            raise UnknownDecision(request.job_id or "")
        staged = batch.add(placeholder(caller, request.ref, batch.now))

    row = staged.row
    entry = new_entry(row, request, caller.name, batch.now)
    if row.status == "done":
        needs_options = request.best is not None or (request.correct is False and row.option_count == 2)
        try:
            resolve(entry, row, batch.options(staged) if needs_options else (), matches)
        except Invalid as error:
            if was_sent(entry, staged.history):
                return receipt_for("duplicate", row, outcome=row.outcome)
            if not isinstance(error, Unsure):
                raise
            return _keep_for_person(staged, entry, error)
    elif row.status != "awaited":
        raise NotDecided(row.status)

    admission = admit(entry, staged.history, rules)
    if admission == "new":
        _append(staged, entry)
    if row.status == "awaited":
        return Receipt("held" if admission == "new" else admission, None, row.ref)
    if admission == "new":
        show_current(row, staged.history, batch.now)
    return receipt_for(
        "stored" if admission == "new" else admission, row, outcome=row.outcome, outside_options=entry.outside_options
    )


def _keep_for_person(staged: StagedDecision, entry: OutcomeRecord, unsure: Unsure) -> Receipt:
    """Store a reference that could not be matched, with no result, so that the decision still awaits an outcome."""
    if awaits_person(entry, staged.history):
        return receipt_for("duplicate", staged.row, outcome=staged.row.outcome)
    if current_entry(staged.history) is not None:
        # No person would be asked, and the outcome that it may contradict would stand.
        raise unsure
    entry.problem = unsure.message
    _append(staged, entry)
    return receipt_for("stored", staged.row, outcome=staged.row.outcome)


def _append(staged: StagedDecision, entry: OutcomeRecord) -> None:
    if len(staged.history) >= limits.HISTORY_ENTRIES:
        raise TooLarge(f"This decision is at the limit of {limits.HISTORY_ENTRIES} outcomes in its history.")
    staged.history.append(entry)
    staged.row.entries += 1
    staged.changed = True


def retract_last(batch: Batch, caller: Caller, staged: StagedDecision) -> None:
    """Retract the decision's current outcome, which must be the caller's. The one before it becomes current."""
    entry = current_entry(staged.history)
    if staged.row.status != "done" or entry is None or entry.grade is not None or entry.token_name != caller.name:
        raise Conflict("The last outcome of this decision is not yours to undo. Send a correction instead.")
    batch.rewrite([staged])
    entry.retracted_at = batch.now
    show_current(staged.row, staged.history, batch.now)
