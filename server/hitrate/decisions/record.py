"""Recording decisions that were made elsewhere."""

import asyncio
from collections.abc import Sequence

from hitrate.decisions.compare_answers import assess_records
from hitrate.decisions.read import read_answer
from hitrate.decisions.trace_id import current_trace_id
from hitrate.domain.access import Caller
from hitrate.domain.answers import Answer, Receipt, answer_fields, receipt_for
from hitrate.domain.decisions import recorded
from hitrate.domain.errors import Conflict, HitrateError, Invalid
from hitrate.domain.fields import parse
from hitrate.domain.free_text import AssessedRecord
from hitrate.domain.requests import RecordRequest
from hitrate.domain.rows import Decision, Source
from hitrate.ledger.batch import Batch
from hitrate.ledger.context import Ledger
from hitrate.ledger.item_results import map_items, parse_items, single_result
from hitrate.ledger.staged_decision import StagedDecision
from hitrate.ledger.writer import Write


async def record_decision(ledger: Ledger, caller: Caller, value: object) -> Answer:
    """Store one decision that was made elsewhere, and return the answer with its action."""
    caller.require("decide")
    staged, new = single_result(await _record(ledger, caller, [parse(RecordRequest, value)]))
    if new:
        return Answer.model_validate(answer_fields(staged.row, staged.details))
    return await asyncio.to_thread(read_answer, ledger, caller.project, staged.row.job_id)


async def record_decisions(ledger: Ledger, caller: Caller, values: Sequence[object]) -> list[Receipt | HitrateError]:
    """Store an array of decisions that were made elsewhere, and return a receipt or an error for each."""
    caller.require("decide")
    items = map_items(_require_ref, await parse_items(RecordRequest, values))
    return map_items(_receipt, await _record(ledger, caller, items))


def _require_ref(request: RecordRequest) -> RecordRequest:
    if request.ref is None:
        raise Invalid("ref is required in an array, so that sending it again is harmless.")
    return request


def _receipt(result: tuple[StagedDecision, bool]) -> Receipt:
    staged, new = result
    return receipt_for("stored" if new else "duplicate", staged.row, action=staged.row.action)


async def _record(
    ledger: Ledger, caller: Caller, items: Sequence[RecordRequest | HitrateError]
) -> list[tuple[StagedDecision, bool] | HitrateError]:
    trace_id = current_trace_id()
    if any(isinstance(item, RecordRequest) and item.answer is not None for item in items):
        items = await asyncio.to_thread(assess_records, ledger, caller, items)

    def apply(batch: Batch) -> list[tuple[StagedDecision, bool] | HitrateError]:
        batch.expect_items(item.item for item in items if isinstance(item, RecordRequest))
        return map_items(lambda item: take_record(ledger, batch, caller, item, trace_id=trace_id), items)

    refs = [item.ref for item in items if isinstance(item, RecordRequest) and item.ref]
    return await ledger.writer.commit(Write(caller.project, apply, refs=refs))


def take_record(
    ledger: Ledger,
    batch: Batch,
    caller: Caller,
    request: RecordRequest,
    source: Source = "record",
    trace_id: str | None = None,
) -> tuple[StagedDecision, bool]:
    """Add a recorded decision to the batch unless it repeats one. Return it, and whether it is new."""
    if request.judge is not None and ledger.judges.runs(request.judge):
        raise Invalid(
            f"judge {request.judge!r} is the name of a judge that this server runs, and only its own "
            "decisions may add to its record. Use another name."
        )
    row, details = recorded(caller, request, batch.now, source, trace_id, batch.key_of_choice)
    if (staged := find_repeat(batch, row)) is not None:
        return staged, False
    if request.answer is None:
        return batch.add(row, details), True
    assert isinstance(request, AssessedRecord), "an answer goes through assess_records first"
    return batch.add(row, details, request.assessment.matches), True


def find_repeat(batch: Batch, row: Decision) -> StagedDecision | None:
    """Return the decision that already has the row's ref. Raises `Conflict` if its request or token name differs."""
    staged = batch.find(None, row.ref)
    if staged is None or staged.row.status == "awaited":
        return None
    # The item is not in the digest, since 0.1.0 imported files that have such a column without it.
    other_item = staged.row.item not in (None, row.item)
    if other_item or (staged.row.token_name, staged.row.request_digest) != (row.token_name, row.request_digest):
        raise Conflict(f"The ref {row.ref!r} is taken by another decision. Use a new ref.")
    return staged
