"""Comparing free-text answers with samples and references before a write, so that no transaction waits for a model.

Every function here blocks. `meaning` is imported on first use, since most ledgers have no free text.
"""

from collections.abc import Iterable, Sequence
from typing import Literal

from hitrate.decisions.allowance import charge
from hitrate.decisions.queries.answers import read_answer_text, read_references
from hitrate.domain import limits
from hitrate.domain.access import Caller
from hitrate.domain.decisions import placeholder
from hitrate.domain.errors import HitrateError
from hitrate.domain.free_text import Matches
from hitrate.domain.matching import answer_digest
from hitrate.domain.requests import OutcomeRequest, RecordRequest
from hitrate.domain.rows import Decision
from hitrate.judges.protocol import Judge
from hitrate.ledger.answer_jobs import agreement_judge
from hitrate.ledger.context import Ledger
from hitrate.ledger.item_results import map_items
from hitrate.store.decisions import find_decisions
from hitrate.store.outcomes import find_histories_without_text


def assess_records(
    ledger: Ledger, caller: Caller, items: Sequence[RecordRequest | HitrateError], *, charged: bool = True
) -> list[RecordRequest | HitrateError]:
    """Put an `AssessedRecord` in the place of each request that has an answer, unless its ref is already decided.

    If `charged`, each one that may need a judge counts against the token's limit.
    """
    from hitrate.meaning.assessment import assess_record

    refs = [item.ref for item in items if isinstance(item, RecordRequest) and item.ref and item.answer is not None]
    with ledger.store.reading() as tx:
        stored = {row.ref: row for row in find_decisions(tx, caller.project, "ref", refs)}

    def assess(request: RecordRequest) -> RecordRequest:
        row = stored.get(request.ref)
        if request.answer is None or (row is not None and row.status != "awaited"):
            return request
        judge, matches = agreement_judge(ledger.judges, ledger.settings, request.category), None
        if charged and judge is not None:
            ledger.store.write(lambda tx: charge(ledger, tx, caller, ledger.clock()))
        if row is not None:
            with ledger.store.reading() as tx:
                held = read_references(tx, row.seq, limits.COMPARED_CHARACTERS)
            matches = _match(row, request.task or "", request.answer, held, judge)
        return assess_record(request, judge, matches)

    return map_items(assess, items)


def match_references(
    ledger: Ledger, caller: Caller, outcomes: Iterable[OutcomeRequest], records: Iterable[RecordRequest] = ()
) -> Matches:
    """Match each `best` with its decision's answer, which is stored or is among the `records` of the same write."""
    wanted = [outcome for outcome in outcomes if outcome.best is not None]
    with ledger.store.reading() as tx:
        rows = find_decisions(tx, caller.project, "job_id", [one.job_id for one in wanted if one.job_id])
        rows += find_decisions(tx, caller.project, "ref", [one.ref for one in wanted if one.ref and not one.job_id])
        histories = find_histories_without_text(tx, [row for row in rows if row.stance is not None])
    by_job_id, by_ref = {row.job_id: row for row in rows}, {row.ref: row for row in rows if row.status != "awaited"}
    coming = {record.ref: record for record in reversed([*records])}
    matches: dict[str, Literal["hit", "miss"]] = {}
    for outcome in wanted:
        assert outcome.best is not None
        row = by_job_id.get(outcome.job_id) if outcome.job_id else by_ref.get(outcome.ref)
        if row is not None and row.stance is not None:
            digest, category = answer_digest(row, outcome.best), row.category
            if earlier := [entry for entry in histories[row.seq] if entry.best_digest == digest]:
                # A retry is not paid for twice, and means what it did while the text was kept.
                if (result := earlier[-1].result) is not None and result != "void":
                    matches[digest] = result
                continue
            with ledger.store.reading() as tx:
                texts = read_answer_text(tx, row.seq)
        elif row is None and outcome.ref and (record := coming.get(outcome.ref)) and record.answer is not None:
            row, category = placeholder(caller, outcome.ref, ledger.clock()), record.category
            texts = (record.task or "", record.answer)
        else:
            continue
        if texts is not None:
            matches |= _match(row, *texts, [outcome.best], agreement_judge(ledger.judges, ledger.settings, category))
    return matches


def _match(row: Decision, task: str, answer: str, references: Iterable[str], judge: Judge | None) -> Matches:
    from hitrate.meaning.reference import match_reference

    matches: dict[str, Literal["hit", "miss"]] = {}
    for best in references:
        try:
            found = match_reference(task, answer, best, judge=judge)
        except HitrateError:
            # The texts are too long to compare, or the model is away. The outcome is kept, for a person.
            continue
        if found != "unsure":
            matches[answer_digest(row, best)] = found
    return matches
