"""Storing a replayed answer with its outcome."""

from dataclasses import dataclass

from hitrate.domain.access import Caller
from hitrate.domain.decisions import check_verdict, new_job_id, question_of, take_verdict
from hitrate.domain.erasure import erase_text
from hitrate.domain.outcomes import new_entry, show_current
from hitrate.domain.requests import OutcomeRequest
from hitrate.domain.rows import Decision, Details
from hitrate.domain.verdict import Verdict
from hitrate.ledger.batch import Batch
from hitrate.ledger.staged_decision import StagedDecision
from hitrate.ledger.writer import Write

ORIGINAL = "replay_of"
"""The key of a replayed row's metadata that holds the job id of the decision that it repeats."""


@dataclass(frozen=True, slots=True)
class Original:
    row: Decision
    details: Details
    ref: str
    """The ref under which its replay is stored."""


def store_answer(caller: Caller, original: Original, verdict: Verdict) -> Write[None]:
    """Return the write that stores a replayed answer and its outcome.

    The row keeps no text, so that erasing the original leaves no copy.
    """
    source, question = original.row, question_of(original.details)
    assert question is not None
    check_verdict(verdict, question)

    def apply(batch: Batch) -> None:
        if batch.find(None, original.ref) is not None:
            return
        row = Decision(
            seq=0,
            project=caller.project,
            job_id=new_job_id(),
            ref=original.ref,
            token_name=caller.name,
            status="running",
            source="replay",
            category=source.category,
            received_at=batch.now,
            decided_at=batch.now,
            request_digest=source.request_digest,
            question_digest=source.question_digest,
            provable=False,
            version=source.version,
            option_count=source.option_count,
        )
        details = Details(options=original.details.options)
        take_verdict(row, details, question.options, verdict)
        staged = batch.add(row)
        _grade(batch, caller, staged, source)
        staged.details = erase_text(row, details, staged.history, batch.now)
        assert staged.details is not None
        staged.details.metadata = {ORIGINAL: source.job_id}

    return Write(caller.project, apply, refs=[original.ref])


def grade_again(caller: Caller, original: Original) -> Write[None]:
    """Return the write that corrects a replayed answer's outcome to match the original's right option."""

    def apply(batch: Batch) -> None:
        staged = batch.by_ref[original.ref]
        batch.rewrite([staged])
        _grade(batch, caller, staged, original.row)

    return Write(caller.project, apply, refs=[original.ref])


def _grade(batch: Batch, caller: Caller, staged: StagedDecision, source: Decision) -> None:
    row = staged.row
    correct = row.choice_index == source.best_index
    request = OutcomeRequest(job_id=row.job_id, correct=correct, correction=bool(staged.history))
    entry = new_entry(row, request, caller.name, batch.now)
    entry.result, entry.best_index, entry.best_label = (
        "hit" if correct else "miss",
        source.best_index,
        source.best_label,
    )
    staged.history.append(entry)
    row.entries += 1
    show_current(row, staged.history, batch.now)
