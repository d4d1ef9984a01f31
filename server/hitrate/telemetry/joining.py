"""Joining a span with its events, which come in other requests, in any order and perhaps twice.

A decision's ref is the provider's response id and its job id is made from the span's ids, so an event finds it by
either. What comes early for a span waits on a placeholder, which the decision empties and deletes. The placeholder has
the job id that the decision will have, so if two processes write them at once, one fails on that key and runs again.
"""

from collections.abc import Sequence
from dataclasses import replace

from hitrate.decisions.record import take_record
from hitrate.domain.access import Caller
from hitrate.domain.decisions import placeholder
from hitrate.domain.digests import question_digest
from hitrate.domain.errors import Conflict
from hitrate.domain.free_text import Assessment, take_answer, withhold_auto
from hitrate.domain.grades import GradeRequest
from hitrate.domain.outcomes import current_entry
from hitrate.domain.requests import OutcomeRules, RecordRequest
from hitrate.domain.rows import Details, Stance
from hitrate.grades.outcomes import Grading
from hitrate.grades.record import take_grade
from hitrate.ledger.batch import Batch
from hitrate.ledger.context import Ledger
from hitrate.ledger.staged_decision import StagedDecision
from hitrate.store.grades import find_grades
from hitrate.store.text_rules import read_text_rules
from hitrate.telemetry.models import CONTENT_WAITS, Content, SpanKey
from hitrate.telemetry.queries.held import delete_held

# An exporter cannot say `correction`, so the later of two evaluations stands.
_RULES = OutcomeRules(on_conflict="latest")


class Joining:
    """One export's changes to a batch."""

    def __init__(self, ledger: Ledger, batch: Batch, caller: Caller, spans: Sequence[SpanKey]) -> None:
        self._ledger, self._batch, self._caller = ledger, batch, caller
        self._grading = Grading(batch, batch.staged)
        held = [staged for span in spans if (staged := self._held(span))]
        batch.rewrite(held)
        self._held_grades = find_grades(batch.tx, {staged.stored_seq for staged in held if staged.stored_seq})
        self._emptied: set[StagedDecision] = set()
        # Only the span says which category its content belongs to.
        self._may_hold_text = all(rule.store_text for rule in read_text_rules(batch.tx, batch.project).values())

    def take_call(self, span: SpanKey, request: RecordRequest) -> None:
        """Add a span's decision, unless it has one, and give it what was held for it."""
        batch = self._batch
        staged = batch.find(span.job_id, None)
        if staged is None:
            other = batch.find(None, request.ref)
            if other is not None and other.row.status != "awaited":
                if other.row.trace in (None, span.trace_id):
                    # A second instrumentation, or a client, has recorded the same call.
                    return
                # Some local servers use their response ids again.
                request = request.model_copy(update={"ref": span.ref})
            staged, new = take_record(self._ledger, batch, self._caller, request, trace_id=span.trace_id)
            if not new:
                return
            staged.row.job_id = span.job_id
            batch.by_job_id[span.job_id] = staged
        if (held := self._held(span)) is not None:
            self._hand_over(held, staged)

    def take_content(self, span: SpanKey, content: Content, stance: Stance | None) -> None:
        """Give a decision the task or the answer that its span lacked, or hold them for the span."""
        batch = self._batch
        if (staged := batch.find(span.job_id, None)) is not None:
            self._check_may_fill(staged)
            batch.rewrite([staged])
            self._fill(staged, content.task, content.answer, stance)
            return
        held = self._held(span) or self._hold(span)
        held.details = held.details or Details()
        held.row.stance = stance or held.row.stance
        if self._may_hold_text:
            held.details.task = content.task or held.details.task
            held.details.answer = content.answer or held.details.answer

    def take_evaluation(self, span: SpanKey | None, request: GradeRequest) -> None:
        """Add a grade. Its request's ref is the response id, or else the span's `held_ref`."""
        staged = self._batch.find(span.job_id, None) if span else None
        # An evaluator may emit its result under its own call's span, and name the graded call by its response id.
        if span and staged and (request.ref in (span.held_ref, staged.row.ref) or staged.row.ref == span.ref):
            request = request.model_copy(update={"ref": staged.row.ref})
        elif span and request.ref == span.held_ref and request.ref not in self._batch.by_ref:
            self._hold(span)
        take_grade(self._grading, self._caller, request, _RULES)

    def finish(self) -> None:
        """Delete the placeholders that were emptied."""
        self._batch.staged[:] = [staged for staged in self._batch.staged if staged not in self._emptied]
        delete_held(self._batch.tx, [staged.stored_seq for staged in self._emptied if staged.stored_seq])

    def _held(self, span: SpanKey) -> StagedDecision | None:
        staged = self._batch.by_ref.get(span.held_ref)
        return staged if staged is not None and staged.row.status == "awaited" else None

    def _hold(self, span: SpanKey) -> StagedDecision:
        row = placeholder(self._caller, span.held_ref, self._batch.now)
        row.job_id = span.job_id
        return self._batch.add(row)

    def _check_may_fill(self, staged: StagedDecision) -> None:
        if staged.row.token_name != self._caller.name:
            raise Conflict("This span was sent under another token's name. Send its content with the same token.")
        if self._batch.now - staged.row.received_at > CONTENT_WAITS:
            raise Conflict("A span's task and answer must come within an hour of it.")

    def _hand_over(self, held: StagedDecision, staged: StagedDecision) -> None:
        batch, content = self._batch, held.details or Details()
        batch.rewrite([staged])
        self._fill(staged, content.task, content.answer, held.row.stance)
        for grade in [*self._held_grades.get(held.stored_seq or 0, ()), *batch.new_grades.pop(held, ())]:
            position = len(self._grading.history(staged)) + 1
            batch.new_grades.setdefault(staged, []).append(replace(grade, position=position))
        self._grading.apply(staged)
        del batch.by_ref[held.row.ref or ""]
        self._emptied.add(held)

    def _fill(self, staged: StagedDecision, task: str | None, answer: str | None, stance: Stance | None) -> None:
        row, missed = staged.row, _has_stored_miss(staged)
        details = staged.details = staged.details or Details()
        if task is not None:
            details.task = task
            if not missed:
                # A proof leaves out a question that was asked before.
                row.question_digest = question_digest(task, ())
        if stance is not None and row.stance is None:
            if missed and stance in ("abstained", "unknown"):
                # Either would let an agent take back a miss, by choosing its words once it knows the outcome.
                stance = "direct"
            sampling = row.owed, row.chance
            take_answer(row, details, answer or "", None, Assessment(stance))
            if answer is None:
                details.answer = row.answer_digests = None
            withhold_auto(row, details)
            if staged.counted is not None:
                # A row's weight names the tally that holds it, so it is fixed once stored.
                row.owed, row.chance = sampling


def _has_stored_miss(staged: StagedDecision) -> bool:
    """Tell whether an earlier commit gave the decision a miss, even a provisional one, or an edit."""
    if staged.counted is None:
        return False
    entry = current_entry(staged.history[: staged.stored_entries])
    return staged.row.edited or (entry is not None and entry.result == "miss")
