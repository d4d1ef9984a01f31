"""The answers that a caller does not get: those of the members that a cascade went on past, and of shadows."""

from copy import copy

from hitrate.domain.decisions import new_job_id
from hitrate.domain.digests import digest
from hitrate.domain.erasure import erase_text
from hitrate.domain.question import Question
from hitrate.domain.rows import HISTORICAL_SOURCES, Decision, Details, Role
from hitrate.domain.verdict import Verdict
from hitrate.ledger.asking import Asked, take_asked
from hitrate.ledger.batch import Batch
from hitrate.ledger.flush import Route
from hitrate.ledger.staged_decision import StagedDecision
from hitrate.store.examples import find_examples
from hitrate.store.series import ensure_series
from hitrate.store.specs import read_specs


def ends_cascade(batch: Batch, running: StagedDecision, question: Question | None, asked: Asked, route: Route) -> bool:
    """Tell whether a member's answer gets `auto`, or a spot check in its place. It is tried on a copy."""
    row, details = copy(running.row), copy(running.details) or Details()
    take_asked(row, details, question, asked)
    row.series_id = ensure_series(batch.tx, batch.project, [row.series])[row.series]
    route(batch, [StagedDecision(row, details)], read_specs(batch.tx, batch.project))
    return row.action == "auto" or row.spot_check


def add_unused_answer(
    batch: Batch, parent: StagedDecision, role: Role, question: Question | None, asked: Asked
) -> Details:
    """Stage a member's or a shadow's answer to the parent's question, and return its details.

    The row keeps no text, so that erasing the parent leaves no copy.
    """
    known = parent.row
    if known.item_key is None:
        batch.rewrite([parent])
        known.item_key = digest("job", known.job_id)
        batch.index(parent)
    row = Decision(
        seq=0,
        project=known.project,
        job_id=new_job_id(),
        ref=None,
        token_name=known.token_name,
        status="running",
        source=known.source,
        category=known.category,
        received_at=known.received_at,
        decided_at=known.decided_at,
        request_digest=known.request_digest,
        question_digest=known.question_digest,
        provable=known.source not in HISTORICAL_SOURCES,
        option_count=known.option_count,
        version=known.version,
        item=known.item,
        item_key=known.item_key,
        role=role,
        parent=known.job_id,
    )
    details = Details(options=[option.model_dump() for option in question.options] if question else None)
    take_asked(row, details, question, asked)
    kept = erase_text(row, details, [], batch.now)
    assert kept is not None
    batch.add(row, kept)
    return kept


def keep_example(batch: Batch, parent: StagedDecision, asked: Asked) -> None:
    """Have the learned judge keep the question with the decision that holds its text, once for each item."""
    if not isinstance(asked.result, Verdict) or asked.result.example is None:
        return
    row = parent.row
    if row.item is not None and row.item_key is not None:
        others = [each for each in batch.on_item(row.item_key) if each.row.category == row.category]
        stored = find_examples(batch.tx, [each.row.seq for each in others if each.row.seq])
        kept = [*stored.values(), *(each.example for each in others if each.example)]
        if any(each.vector is not None and each.model == asked.result.example.model for each in kept):
            return
    batch.rewrite([parent])
    parent.example = asked.result.example
