"""Keeping text out of what a batch stores: that of erased decisions, and that which a text rule forbids."""

from collections.abc import Sequence
from copy import copy

from hitrate.domain.erasure import blank_outcomes, erase_text
from hitrate.domain.rows import Decision, Details
from hitrate.domain.text_rules import may_store_text
from hitrate.ledger.batch import Batch
from hitrate.ledger.staged_decision import StagedDecision
from hitrate.store.decisions import find_erased
from hitrate.store.scrub import request_scrub
from hitrate.store.tunings import withdraw_tunings


def withhold_text(
    batch: Batch, staged_decisions: Sequence[StagedDecision]
) -> dict[StagedDecision, tuple[Decision, Details | None]]:
    """Return the row and details to store for each decision that may keep no text, and blank its entries.

    A tuned judge that was fitted to stored text is withdrawn when that text goes.
    The staged row and details keep their text, since the caller still gets the choice, the option and the rationale.
    """
    with_text = [staged for staged in staged_decisions if _may_bring_text(staged) or staged in batch.new_grades]
    if not with_text:
        return {}
    rules = batch.text_rules
    erased = find_erased(batch.tx, [staged.row.seq for staged in with_text if staged.stored_seq == staged.row.seq])
    blanked = {
        staged: _blanked(batch, staged)
        for staged in with_text
        if staged.erasing or staged.row.seq in erased or not may_store_text(rules, staged.row, batch.now)
    }
    if losing_text := [
        staged.row.seq
        for staged in blanked
        if staged.erasing or (staged.rewritten and staged.stored_seq and staged.row.seq not in erased)
    ]:
        withdraw_tunings(batch.tx, batch.project, losing_text)
        request_scrub(batch.tx)
    return blanked


def _may_bring_text(staged: StagedDecision) -> bool:
    is_new = staged.stored_seq is None
    if staged.rewritten or (is_new and (staged.details is not None or staged.row.choice is not None)):
        return True
    return any(entry.best is not None or entry.note is not None for entry in staged.new_entries)


def _blanked(batch: Batch, staged: StagedDecision) -> tuple[Decision, Details | None]:
    row = copy(staged.row)
    if staged.rewritten or staged.stored_seq is None:
        return row, erase_text(row, staged.details, staged.history, batch.now)
    blank_outcomes(row, batch.options(staged), staged.new_entries)
    return row, None
