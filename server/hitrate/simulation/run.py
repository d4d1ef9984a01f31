"""Running cases through the judge and the policy of a scratch ledger."""

import asyncio
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from hitrate.decisions.decide import decide, get_result
from hitrate.decisions.outcomes import record_outcomes
from hitrate.decisions.record import take_record
from hitrate.domain import limits
from hitrate.domain.access import Caller
from hitrate.domain.answers import Answer, answer_fields
from hitrate.domain.errors import HitrateError, JudgeFailed
from hitrate.domain.fields import parse
from hitrate.domain.question import find_option
from hitrate.domain.requests import DecideRequest, RecordRequest
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import bring_up_to_date
from hitrate.ledger.writer import Write
from hitrate.policy.change import put_policy
from hitrate.policy.rules import PolicyRequest, Rules
from hitrate.savings.models import SavingsQuery
from hitrate.savings.read import read_savings
from hitrate.simulation.curve import Result, curve_of, stretch_of
from hitrate.simulation.models import Asked, Case, Cases, Scored, Simulation
from hitrate.simulation.schedule import SimulatedClock, batches_of

_FILE_JUDGE = "file"


class _Decided(NamedTuple):
    answer: Answer
    hit: bool
    best: str | None


async def simulate(
    scratch: Ledger,
    clock: SimulatedClock,
    caller: Caller,
    found: Cases,
    *,
    times: Sequence[datetime],
    rules: PolicyRequest,
    batch: int | None,
    progress: Callable[[int], object],
) -> Simulation:
    """Decide each case, and reveal its answer only if it owes an outcome. `clock` must be the ledger's."""
    in_force = Rules(
        **{name: value for name, value in put_policy(scratch, caller, rules) if name in Rules.model_fields}
    )
    results: list[Result] = []
    judges: set[str] = set()
    decided: list[_Decided] = []
    revealed = 0
    for part in batches_of(times, batch):
        clock.now = times[part.stop - 1]
        bring_up_to_date(scratch, caller.project, "policy")
        decided = await _decide_all(scratch, caller, found.cases[part])
        revealed += await _reveal(scratch, caller, [each for each in decided if each.answer.owed])
        results += [Result(each.hit, each.answer.action == "auto") for each in decided]
        judges.update(each.answer.judge or "" for each in decided)
        progress(len(decided))
    first_auto = next((place for place, result in enumerate(results, 1) if result.automated), None)
    surest = max((each.answer for each in decided), key=lambda answer: answer.separation or answer.confidence or 0)
    return Simulation(
        judges=sorted(judges),
        rules=in_force,
        order=found.order,
        days=(times[-1] - times[0]) / timedelta(days=1),
        unanswered=found.unanswered,
        rejected=found.rejected,
        revealed=revealed,
        first_auto=first_auto,
        why_not=None if first_auto else surest.why,
        overall=stretch_of(results),
        curve=curve_of(results),
        savings=read_savings(scratch, caller, SavingsQuery()),
    )


async def _decide_all(ledger: Ledger, caller: Caller, cases: Sequence[Case]) -> list[_Decided]:
    if scored := [case for case in cases if isinstance(case, Scored)]:
        return await _record(ledger, caller, scored)
    return await asyncio.gather(*(_ask(ledger, caller, case) for case in cases if isinstance(case, Asked)))


async def _ask(ledger: Ledger, caller: Caller, case: Asked) -> _Decided:
    question = {"task": case.task, "options": list(case.options), "category": case.category, "rationale": False}
    answer = await decide(ledger, caller, parse(DecideRequest, question))
    while answer.status == "running":
        answer = await get_result(ledger, caller, answer.job_id, limits.WAIT_SECONDS)
    if answer.error is not None:
        raise JudgeFailed(answer.error.message)
    best = find_option(case.options, case.best, "best")
    return _Decided(answer, best is not None and case.options[best].id == answer.choice, case.best)


async def _record(ledger: Ledger, caller: Caller, cases: Sequence[Scored]) -> list[_Decided]:
    requests = [_as_live(ledger, case.record) for case in cases]
    write = Write(caller.project, lambda batch: [take_record(ledger, batch, caller, each)[0] for each in requests])
    return [
        _Decided(Answer.model_validate(answer_fields(staged.row, staged.details)), case.hit, case.best)
        for staged, case in zip(await ledger.writer.commit(write), cases, strict=True)
    ]


def _as_live(ledger: Ledger, record: RecordRequest) -> RecordRequest:
    """Return a file's decision as if it were made now, by a judge that may earn `auto`."""
    judge = record.judge or _FILE_JUDGE
    if ledger.judges.runs(judge):
        judge = f"{_FILE_JUDGE}:{judge}"
    return record.model_copy(update={"judge": judge, "ref": None, "decided_at": None})


async def _reveal(ledger: Ledger, caller: Caller, owing: Sequence[_Decided]) -> int:
    outcomes = [
        {"job_id": each.answer.job_id, **({"correct": each.hit} if each.best is None else {"best": each.best})}
        for each in owing
    ]
    for receipt in await record_outcomes(ledger, caller, outcomes) if outcomes else ():
        if isinstance(receipt, HitrateError):
            raise receipt
    return len(outcomes)
