"""Keeping text out of what a batch stores: that of erased decisions, and that which a text rule forbids."""

from collections.abc import Sequence
from copy import copy

from hitrate.domain.erasure import blank, blank_outcomes
from hitrate.domain.rows import Decision, Details
from hitrate.domain.text_rules import may_store_text
from hitrate.ledger.batch import Batch
from hitrate.ledger.staged_decision import Case
from hitrate.store.decisions import find_erased
from hitrate.store.scrub import owe_scrub
from hitrate.store.text_rules import read_text_rules


def withhold_text(batch: Batch, cases: Sequence[Case]) -> dict[Case, tuple[Decision, Details | None]]:
    """Return the row and details to store for each case that may keep no text, and blank its entries.

    The case keeps its own row and details, since the caller is still owed the choice, the option and the rationale.
    """
    with_text = [case for case in cases if _may_bring_text(case)]
    if not with_text:
        return {}
    rules = read_text_rules(batch.tx, batch.project)
    erased = find_erased(batch.tx, [case.row.seq for case in with_text if case.stored_seq == case.row.seq])
    blanked = {
        case: _blanked(batch, case)
        for case in with_text
        if case.erasing or case.row.seq in erased or not may_store_text(rules, case.row, batch.now)
    }
    if any(case.erasing or (case.rewritten and case.stored_seq and case.row.seq not in erased) for case in blanked):
        owe_scrub(batch.tx)
    return blanked


def _may_bring_text(case: Case) -> bool:
    if case.rewritten or any(entry.best is not None or entry.note is not None for entry in case.new_entries):
        return True
    return case.stored_seq is None and (case.details is not None or case.row.choice is not None)


def _blanked(batch: Batch, case: Case) -> tuple[Decision, Details | None]:
    row = copy(case.row)
    if case.rewritten or case.stored_seq is None:
        return row, blank(row, case.details, case.history, batch.now)
    blank_outcomes(row, batch.options(case), case.new_entries)
    return row, None
