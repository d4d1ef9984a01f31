"""Storing an export of spans or log records as decisions and grades."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from hitrate.decisions.compare_answers import assess_records
from hitrate.domain import limits
from hitrate.domain.access import Caller
from hitrate.domain.errors import HitrateError, TooLarge, TryLater
from hitrate.domain.fields import parse
from hitrate.domain.grades import GradeRequest
from hitrate.domain.requests import RecordRequest
from hitrate.domain.rows import Stance
from hitrate.ledger.batch import Batch
from hitrate.ledger.context import Ledger
from hitrate.ledger.item_results import map_items
from hitrate.ledger.writer import Write
from hitrate.telemetry.joining import Joining
from hitrate.telemetry.models import Call, Content, Evaluation, Export, ExportResult, Item, SpanKey

_MOST_ITEMS = 3 * limits.ARRAY_ITEMS


@dataclass(frozen=True, slots=True)
class _Step:
    """An item that has been checked, with the keys that it will look for."""

    span: SpanKey | None
    ref: str | None
    take: Callable[[Joining], None]


async def receive_export(ledger: Ledger, caller: Caller, export: Export) -> ExportResult:
    """Commit what an export holds. An item that is refused does not stop the rest."""
    caller.require("decide", "outcomes")
    items = [item for record in export.records for item in record]
    if len(items) > _MOST_ITEMS:
        raise TooLarge(f"The export is past the limit of {_MOST_ITEMS:,} calls and events. Send smaller batches.")
    steps = await asyncio.to_thread(map_items, lambda item: _prepare(ledger, caller, item), items)
    if passing := next((step for step in steps if isinstance(step, TryLater)), None):
        # An exporter never sends again what a partial success rejects.
        raise passing
    good = [step for step in steps if isinstance(step, _Step)]
    spans = [*{step.span for step in good if step.span}]

    def apply(batch: Batch) -> list[HitrateError | None]:
        joining = Joining(ledger, batch, caller, spans)
        taken = map_items(lambda step: step.take(joining), steps)
        joining.finish()
        return taken

    refs = {ref for span in spans for ref in (span.ref, span.held_ref)} | {step.ref for step in good if step.ref}
    write = Write(caller.project, apply, [span.job_id for span in spans], [*refs])
    results = iter(await ledger.writer.commit(write) if good else map_items(lambda _: None, steps))
    refused = [errors[0] for record in export.records if (errors := [*filter(None, islice(results, len(record)))])]
    first = refused[0].message if refused else None
    return ExportResult(len(export.records) - len(refused), export.passed_over, len(refused), first)


def _prepare(ledger: Ledger, caller: Caller, item: Item) -> _Step:
    match item:
        case Call(span, fields):
            caller.require("decide")
            request = _assessed(ledger, caller, span, parse(RecordRequest, fields))
            return _Step(span, fields["ref"], lambda joining: joining.take_call(span, request))
        case Content(span):
            caller.require("decide")
            stance = _stance(parse(RecordRequest, {"task": item.task, **item.said}))
            return _Step(span, None, lambda joining: joining.take_content(span, item, stance))
        case Evaluation(parent, response_id, fields):
            caller.require("outcomes")
            grade = parse(GradeRequest, {**fields, "ref": response_id or (parent and parent.held_ref)})
            return _Step(parent, grade.ref, lambda joining: joining.take_evaluation(parent, grade))


def _assessed(ledger: Ledger, caller: Caller, span: SpanKey, request: RecordRequest) -> RecordRequest:
    if request.answer is None:
        return request
    # Under its own ref, a request would be taken for a retry wherever a response id is used again.
    [result] = assess_records(ledger, caller, [request.model_copy(update={"ref": span.ref})])
    if isinstance(result, HitrateError):
        raise result
    return result.model_copy(update={"ref": request.ref})


def _stance(request: RecordRequest) -> Stance | None:
    from hitrate.meaning.assessment import assess

    return None if request.answer is None else assess(request).stance
