"""Writing out the learned judge's rationale when it is read, so that the ledger keeps no second copy of a task."""

import asyncio
import json
from collections.abc import Sequence

from hitrate.domain.access import Caller
from hitrate.domain.answers import Answer
from hitrate.domain.verdict import SimilarDecision
from hitrate.ledger.context import Ledger
from hitrate.store.database import Transaction
from hitrate.store.precedents import Precedent, find_precedents

_QUOTED_CHARACTERS = 200
_HEADING = "The most similar earlier decisions:"


async def with_similar_quoted(ledger: Ledger, caller: Caller, answer: Answer) -> Answer:
    """Return a copy of the answer after `quote_similar`. Callers who wait for one job share the original."""
    if not _similar_of(answer):
        return answer
    quoted = answer.model_copy()

    def read() -> None:
        with ledger.store.reading() as tx:
            quote_similar(tx, caller, [quoted])

    await asyncio.to_thread(read)
    return quoted


def quote_similar(tx: Transaction, caller: Caller, answers: Sequence[Answer]) -> None:
    """Add the similar decisions to each rationale, with the text and outcome of those that the caller may read."""
    cited = [(answer, similar) for answer in answers if (similar := _similar_of(answer))]
    if not cited:
        return
    job_ids = {each.job_id for _, similar in cited for each in similar}
    found = find_precedents(tx, caller.project, job_ids, _QUOTED_CHARACTERS + 1)
    readable = {job_id: row for job_id, row in found.items() if caller.may("read") or row.token_name == caller.name}
    for answer, similar in cited:
        lines = [_describe(each, readable.get(each.job_id)) for each in similar]
        answer.rationale = "\n".join([f"{answer.rationale} {_HEADING}", *lines])


def _similar_of(answer: Answer) -> list[SimilarDecision]:
    return answer.judging.similar if answer.judging and answer.rationale else []


def _describe(similar: SimilarDecision, row: Precedent | None) -> str:
    line = f"- {similar.job_id}, similarity {similar.similarity:.2f}"
    if row is None:
        return line
    if row.task is None:
        return f"{line}: its text is erased."
    return f"{line}: {_quoted(row.task)} {_how_it_turned_out(row)}."


def _how_it_turned_out(row: Precedent) -> str:
    answer = "" if row.best_label is None else f", and the answer was {_quoted(row.best_label)}"
    if row.status == "taught":
        return f"was taught{answer}"
    return {"hit": f"was a hit{answer}", "miss": f"was a miss{answer}", "void": "is void"}.get(
        row.outcome, "has no final outcome"
    )


def _quoted(text: str) -> str:
    """Quote the start of a text on one line, so that it cannot pass for a line of the rationale."""
    return json.dumps(text[:_QUOTED_CHARACTERS] + "…" * (len(text) > _QUOTED_CHARACTERS), ensure_ascii=False)
