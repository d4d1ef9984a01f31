"""The rules by which a reported outcome joins a decision's history."""

from collections.abc import Sequence
from datetime import datetime
from operator import attrgetter
from typing import Literal

from hitrate.domain.decisions import as_label, label_of
from hitrate.domain.digests import digest
from hitrate.domain.errors import Conflict, Invalid
from hitrate.domain.free_text import Matches, resolve_reference
from hitrate.domain.letters import letter_index
from hitrate.domain.matching import answer_digest, best_is_choice, best_letter_index, find_best, same_best
from hitrate.domain.question import Option, fold
from hitrate.domain.requests import OutcomeRequest, OutcomeRules
from hitrate.domain.rows import NO_OUTCOME, Decision, Outcome, OutcomeRecord

_ERASED_WHILE_HELD = "best was erased before its decision came. Send the outcome again."
_content = attrgetter("correct", "void", "text_digest", "correction", "occurred_at", "settles_at")


def new_entry(row: Decision, request: OutcomeRequest, token_name: str, now: datetime) -> OutcomeRecord:
    """Build the history entry for a reported outcome. `resolve` fills in its result."""
    best, note = request.best, request.note
    return OutcomeRecord(
        seq=row.seq,
        position=row.entries + 1,
        token_name=token_name,
        received_at=now,
        correct=request.correct,
        best=best,
        void=bool(request.void),
        occurred_at=request.occurred_at,
        settles_at=request.settles_at,
        note=note,
        correction=request.correction,
        text_digest=None if best is None and note is None else digest(best and fold(best), note),
        id=request.id,
        best_digest=None if best is None else answer_digest(row, best),
    )


def resolve(entry: OutcomeRecord, row: Decision, options: Sequence[Option], matches: Matches | None = None) -> None:
    """Work out what the entry says of the decision: a hit or a miss and, if it can be told, the answer."""
    if entry.void:
        entry.result = "void"
    elif entry.correct is not None:
        entry.result = "hit" if entry.correct else "miss"
        if entry.correct:
            entry.best_index, entry.best_label = row.choice_index, row.choice_label
        elif row.option_count == 2 and row.choice_index is not None:
            entry.best_index = 1 - row.choice_index
            entry.best_label = label_of(options, entry.best_index) if options else None
    elif row.stance is not None:
        resolve_reference(entry, row, matches or {})
    elif entry.best_digest is None:
        # 0.1.0 erased this one while it was held, and kept at most which option it named.
        if entry.best_index is None and not entry.outside_options:
            raise Invalid(entry.problem or _ERASED_WHILE_HELD)
        entry.result = "hit" if entry.best_index == row.choice_index else "miss"
        entry.best_label = None if entry.best_index is None else label_of(options, entry.best_index)
    elif row.choice is None and row.answer_digests is None:
        raise Invalid("best cannot be compared, since the decision names no choice. Send correct instead.")
    elif options:
        index = entry.best_index = find_best(entry.best, entry.best_digest, row, options)
        entry.result = "hit" if index == row.choice_index else "miss"
        entry.best_label = as_label(entry.best or "") if index is None else label_of(options, index)
        entry.outside_options = index is None
    else:
        _resolve_label(entry, row)


def _resolve_label(entry: OutcomeRecord, row: Decision) -> None:
    index = best_letter_index(entry, row)
    if best_is_choice(entry, row) or (index is not None and index == row.choice_index):
        entry.result, entry.best_index, entry.best_label = "hit", row.choice_index, row.choice_label
        return
    if index is None and letter_index(row.choice or "", row.option_count or 0) is not None:
        # The text might be the chosen option's own, so calling it a miss could be wrong.
        raise Invalid("best must be a letter, since the decision has probabilities but no options.")
    entry.result, entry.best_index, entry.best_label = "miss", index, as_label(entry.best or "")


def active_entries(history: Sequence[OutcomeRecord]) -> list[OutcomeRecord]:
    """Return the explicit entries that count: those not retracted, and that did not fail to join their decision."""
    return [entry for entry in history if entry.retracted_at is None and entry.problem is None and entry.grade is None]


def current_entry(history: Sequence[OutcomeRecord]) -> OutcomeRecord | None:
    """Return the last entry that has joined its decision and is not retracted. `IS_CURRENT_ENTRY` is this in SQL."""
    for entry in reversed(history):
        if entry.result is not None and entry.retracted_at is None:
            return entry
    return None


def was_sent(entry: OutcomeRecord, history: Sequence[OutcomeRecord]) -> bool:
    """Tell whether an active entry has the same content as `entry`, even if its text has been erased."""
    return any(_content(old) == _content(entry) for old in active_entries(history))


def awaits_person(entry: OutcomeRecord, history: Sequence[OutcomeRecord]) -> bool:
    """Tell whether the history already has the entry's `best` as one that could not be matched."""
    return any(old.problem is not None and same_best(entry, old) for old in history)


def admit(
    entry: OutcomeRecord, history: Sequence[OutcomeRecord], rules: OutcomeRules
) -> Literal["new", "duplicate", "skipped"]:
    """Decide whether `entry` is new, a duplicate or out of date. Raises `Conflict` if it may not replace another."""
    if not history:
        return "new"
    if _is_retry(entry, history):
        return "duplicate"
    earlier = active_entries(history)
    if not earlier:
        return "new"
    current = earlier[-1]
    repeated = [old for old in earlier if _adds_nothing(entry, old)]
    repeats_current = bool(repeated) and repeated[-1] is current

    if rules.on_conflict == "latest" and entry.occurred_at is not None and not entry.correction:
        if any(old.occurred_at == entry.occurred_at for old in repeated):
            return "duplicate"
        current_at = current.occurred_at or current.received_at
        if entry.occurred_at > current_at:
            return "new"
        if entry.occurred_at < current_at and current.settles_at is None:
            return "duplicate" if repeated else "skipped"

    if entry.correction:
        # Going back to a first answer is no retry, since that one was not sent as a correction.
        alike = [
            old
            for old in repeated
            if (old.correction or old is current)
            and old.occurred_at == entry.occurred_at
            and (old.text_digest == entry.text_digest or entry.note is None)
        ]
        return "duplicate" if alike and repeats_current else _replace_current(entry, may_be_retry=bool(alike))
    if repeats_current:
        return "duplicate"
    if current.settles_at is not None:
        return _replace_current(entry, may_be_retry=bool(repeated))
    if repeated:
        # Only a correction could replace a final outcome, so nothing is lost by taking this for a retry.
        return "duplicate"
    if _names_the_answer(entry, current):
        return "new"
    raise Conflict(
        "This differs from the outcome already reported. To replace that one, send correction: true"
        + (", or a later occurred_at." if rules.on_conflict == "latest" else ".")
    )


def _is_retry(entry: OutcomeRecord, history: Sequence[OutcomeRecord]) -> bool:
    """Whether the history has the entry's id. Raises `Conflict` if it has it for another report."""
    for old in history:
        if entry.id is not None and old.id == entry.id and old.problem is None:
            if _content(old) != _content(entry):
                raise Conflict("This id is taken by another outcome of the decision. Give each report a new id.")
            return True
    return False


def _replace_current(entry: OutcomeRecord, *, may_be_retry: bool) -> Literal["new"]:
    if may_be_retry and entry.id is None:
        raise Conflict(
            "This repeats an earlier outcome that has since been replaced, so it may be a late retry. "
            "To make it the current outcome, send it with a new id (outcome_id in a file)."
        )
    return "new"


def _adds_nothing(entry: OutcomeRecord, old: OutcomeRecord) -> bool:
    if old.settles_at is not None and old.settles_at != entry.settles_at:
        return False
    if entry.result is None:
        return (entry.correct, entry.void) == (old.correct, old.void) and same_best(entry, old)
    if entry.result != old.result:
        return False
    if entry.best is None or entry.result == "hit" or entry.text_digest == old.text_digest:
        return True
    if entry.best_index is not None:
        return entry.best_index == old.best_index
    return same_best(entry, old)


def _names_the_answer(entry: OutcomeRecord, current: OutcomeRecord) -> bool:
    """Tell whether `entry` adds the right answer to a current outcome that said only `correct: false`."""
    return current.correct is False and entry.best is not None and entry.result == "miss"


def show_current(row: Decision, history: Sequence[OutcomeRecord], now: datetime) -> None:
    """Copy the current entry onto the row, which is what tables and proofs read."""
    entry = current_entry(history)
    if entry is None:
        row.outcome, row.outside_options = _waiting(row), False
        row.settles_as = row.settles_at = row.outcome_at = row.best_index = row.best_label = None
        return
    if row.stance == "abstained":
        row.outcome_at = entry.received_at
        return
    row.outcome, row.settles_as = _waiting(row), entry.result
    row.settles_at, row.outcome_at = entry.settles_at, entry.received_at
    row.best_index, row.best_label, row.outside_options = (
        entry.best_index,
        entry.best_label,
        entry.outside_options,
    )
    settle(row, now)


def show_owed(row: Decision) -> None:
    """Make a row that has no final outcome `pending` or `unchecked`, once it is known whether it owes one."""
    if row.outcome in NO_OUTCOME:
        row.outcome = _waiting(row)


def _waiting(row: Decision) -> Outcome:
    if row.stance == "abstained":
        return "abstained"
    return "pending" if row.owed else "unchecked"


def settle(row: Decision, now: datetime) -> None:
    """Make the row's provisional outcome final if its `settles_at` has come."""
    if row.settles_as is not None and (row.settles_at is None or row.settles_at <= now):
        row.outcome, row.settles_as = row.settles_as, None
