"""Taking outcomes."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace

from hitrate.decisions.compare_answers import match_references
from hitrate.domain import limits
from hitrate.domain.access import Caller
from hitrate.domain.answers import Receipt, receipt_for
from hitrate.domain.decisions import key_of_item, placeholder
from hitrate.domain.errors import Conflict, HitrateError, Invalid, NotDecided, TooLarge, UnknownDecision
from hitrate.domain.free_text import Matches, Unsure
from hitrate.domain.items import adds_the_answer, check_one_answer, check_one_question
from hitrate.domain.outcomes import admit, awaits_person, current_entry, new_entry, resolve, show_current, was_sent
from hitrate.domain.requests import OutcomeRequest, OutcomeRules
from hitrate.domain.rows import OutcomeRecord
from hitrate.ledger.batch import Batch
from hitrate.ledger.context import Ledger
from hitrate.ledger.item_results import keyed_write, parse_items
from hitrate.ledger.staged_decision import StagedDecision
from hitrate.ledger.writer import Write
from hitrate.store.items import find_written_answers

DEFAULT_RULES = OutcomeRules()


async def record_outcomes(
    ledger: Ledger, caller: Caller, values: Sequence[object], rules: OutcomeRules = DEFAULT_RULES
) -> list[Receipt | HitrateError]:
    """Store reported outcomes, and return a receipt or an error for each."""
    caller.require("outcomes")
    items = await parse_items(OutcomeRequest, values)
    references = [item for item in items if isinstance(item, OutcomeRequest) and item.best is not None]
    matches = await asyncio.to_thread(_match, ledger, caller, references) if references else None
    write = keyed_write(caller.project, items, lambda batch, item: take_outcome(batch, caller, item, rules, matches))

    def apply(batch: Batch) -> list[Receipt | HitrateError]:
        batch.expect_items(item.item for item in items if isinstance(item, OutcomeRequest))
        return write.apply(batch)

    return await ledger.writer.commit(Write(write.project, apply, write.job_ids, write.refs, may_overlap=True))


def _match(ledger: Ledger, caller: Caller, references: Sequence[OutcomeRequest]) -> Matches:
    """Compare each `best` with the free-text answers that it grades, of which an item may have several."""
    by_item = [one for one in references if one.item and not (one.job_id or one.ref)]
    if by_item:
        with ledger.store.reading() as tx:
            answers = find_written_answers(tx, caller.project, {key_of_item(one.item or "") for one in by_item})
        each = [one.model_copy(update={"job_id": job_id}) for one in by_item for job_id in answers[one.item or ""]]
        references = [*references, *each]
    return match_references(ledger, caller, references)


def take_outcome(
    batch: Batch, caller: Caller, request: OutcomeRequest, rules: OutcomeRules, matches: Matches | None = None
) -> Receipt:
    """Add one outcome to its decision's history, or hold it under its ref if the decision has not come yet."""
    if request.job_id is None and request.ref is None:
        return _take_for_item(batch, caller, request, rules, matches)
    staged = batch.find(request.job_id, request.ref)
    if staged is not None and request.item is not None and staged.row.item not in (None, request.item):
        raise Invalid("The decision that job_id or ref names is on another item. Send just one of them.")
    if rules.unmatched == "skip" and (staged is None or staged.row.status == "awaited"):
        return Receipt("skipped", request.job_id, request.ref)
    if staged is None:
        if request.job_id is not None or request.ref is None:
            raise UnknownDecision(request.job_id or "")
        staged = batch.add(placeholder(caller, request.ref, batch.now))
    receipt = add_outcome(batch, caller, staged, request, rules, matches)
    if receipt.status == "held" and request.item is not None and request.correct is None:
        _share_held(batch, caller, staged, request, rules)
    return receipt


def _share_held(
    batch: Batch, caller: Caller, held: StagedDecision, request: OutcomeRequest, rules: OutcomeRules
) -> None:
    """Give a `best` or `void` that is held for a ref to its item's decisions, and file it for those to come."""
    assert request.item is not None
    key = key_of_item(request.item)
    made = [staged.row for staged in batch.on_item(key) if staged.row.status == "done"]
    if held.row.item is None:
        batch.rewrite([held])
        held.row.item, held.row.item_key = request.item, key
        batch.index(held)
    if made and (request.void or all(row.stance is None for row in made)):
        # Where the item refuses it, the outcome is still the ref's, and is shared when that decision comes.
        with suppress(Conflict, Invalid, TooLarge):
            _take_for_item(batch, caller, request.model_copy(update={"note": None}), rules, None)


def _take_for_item(
    batch: Batch, caller: Caller, request: OutcomeRequest, rules: OutcomeRules, matches: Matches | None
) -> Receipt:
    """Give the outcome to each decision that a caller made on the item, or to none. The flush grades the rest."""
    assert request.item is not None
    known = [staged for staged in batch.on_item(key_of_item(request.item)) if staged.row.role is None]
    made = [staged for staged in known if staged.row.status != "awaited"]
    if not made:
        if rules.unmatched == "skip":
            return Receipt("skipped")
        held = next((staged for staged in known if staged.row.ref is None), None)
        held = held or batch.add(placeholder(caller, None, batch.now, request.item))
        return add_outcome(batch, caller, held, request, rules, matches)
    if not (done := [staged for staged in made if staged.row.status == "done"]):
        raise NotDecided(made[-1].row.status)
    check_one_question([staged.row for staged in made], request)
    if corrected := next((staged for staged in done if _is_late_retry(batch, caller, staged, request)), None):
        return receipt_for("duplicate", corrected.row, outcome=corrected.row.outcome)
    if len(done) > 1:
        _rehearse(batch, caller, done, request, rules, matches)
    receipts = [add_outcome(batch, caller, staged, request, rules, matches) for staged in done]
    return next((receipt for receipt in receipts if receipt.status == "stored"), receipts[0])


def _is_late_retry(batch: Batch, caller: Caller, staged: StagedDecision, request: OutcomeRequest) -> bool:
    """Tell whether the request repeats one that has since been corrected, and so retracted from the item's others."""
    current = current_entry(staged.history)
    if request.correction or request.id or current is None or not current.correction or staged.row.stance is not None:
        return False
    entry = new_entry(staged.row, request, caller.name, batch.now)
    return any(old.result != current.result and was_sent(entry, [old]) for old in staged.history)


def _rehearse(
    batch: Batch,
    caller: Caller,
    done: Sequence[StagedDecision],
    request: OutcomeRequest,
    rules: OutcomeRules,
    matches: Matches | None,
) -> None:
    """Try the outcome on copies of the decisions, so that one which refuses it does so before any is changed."""
    graded = []
    for staged in done:
        trial = replace(staged, row=copy(staged.row), _history=list(staged.history))
        add_outcome(batch, caller, trial, request, rules, matches)
        if request.best is not None and len(trial.history) > len(staged.history):
            graded.append((batch.options(staged), trial.history[-1]))
    check_one_answer(graded)


def add_outcome(
    batch: Batch,
    caller: Caller,
    staged: StagedDecision,
    request: OutcomeRequest,
    rules: OutcomeRules,
    matches: Matches | None,
) -> Receipt:
    """Add an outcome to this decision's history, whichever decision the request names."""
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
    if admission == "duplicate" and row.item_key is not None and adds_the_answer(entry, staged.history):
        admission = "new"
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
    if (
        staged.row.status != "done"
        or entry is None
        or entry.grade
        or entry.shared_from
        or entry.token_name != caller.name
    ):
        raise Conflict("The last outcome of this decision is not yours to undo. Send a correction instead.")
    batch.rewrite([staged])
    entry.retracted_at = batch.now
    show_current(staged.row, staged.history, batch.now)
