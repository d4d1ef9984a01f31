"""The tools. Their descriptions are read by a model."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

import hitrate.decisions.decide
import hitrate.decisions.record
from hitrate.decisions import actions, outcomes
from hitrate.domain.access import Caller, Scope
from hitrate.domain.answers import Answer, DecisionView, Receipt, ResultRequest
from hitrate.domain.bins import BinQuery, ShortBinTable
from hitrate.domain.fields import parse
from hitrate.domain.requests import ActionRequest, AnswerRequest, DecideRequest, OutcomeRequest, RecordRequest
from hitrate.ledger.context import Ledger
from hitrate.ledger.item_results import single_result
from hitrate.reports import bins

Arguments = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Tool:
    run: Callable[[Ledger, Caller, Arguments], Awaitable[object]]
    """Its name and docstring are the tool's."""
    title: str
    scopes: tuple[Scope, ...]
    """Any one of them allows it."""
    takes: type[BaseModel]
    gives: type
    read_only: bool = False
    idempotent: bool = True


async def decide(ledger: Ledger, caller: Caller, arguments: Arguments) -> Answer:
    """Ask an independent judge to choose among options, and learn whether you may act on the choice alone.

    Call it before a step that could go wrong. Send `task` with all the context that matters, and
    either `optionA` and `optionB` or `options`. Send a unique `ref`, so that a retry is not judged twice.

    Keep `job_id`: the outcome is reported against it. Obey `action`, whatever the scores say: act
    alone only on `auto`; on `review` or `review_elevated` ask a person first, and show them `why` and
    `rationale`; on `refuse` do not act on the choice. If `status` is `running`, call get_result.
    If `owed` is true, its outcome must be reported. `spot_check` marks a `review` drawn at random in place of `auto`.
    """
    return await hitrate.decisions.decide.decide(ledger, caller, parse(DecideRequest, arguments))


async def answer(ledger: Ledger, caller: Caller, arguments: Arguments) -> Answer:
    """Have a language model answer a task in its own words, and learn whether you may use the `answer` alone.

    Send `task` with all the context that matters, and a unique `ref`. Keep `job_id`, and obey `action`
    as for decide. If `status` is `running`, call get_result.
    """
    return await hitrate.decisions.decide.decide(ledger, caller, parse(AnswerRequest, arguments))


async def record(ledger: Ledger, caller: Caller, arguments: Arguments) -> Answer:
    """Store a decision that you made yourself, and learn whether you may act on it alone.

    Send `confidence`, `separation` or `probabilities`; a `category`; your model's name as `judge`;
    and the `choice`. Send a unique `ref`, so that a retry is not stored twice. Keep `job_id`, and
    obey `action`: act alone only on `auto`. If `owed` is true, its outcome must be reported.
    `spot_check` marks a `review` drawn at random in place of `auto`.
    For free text, send `task` and `answer` in place of a choice. A score is optional, and `samples` give one.
    """
    return await hitrate.decisions.record.record_decision(ledger, caller, arguments)


async def get_result(ledger: Ledger, caller: Caller, arguments: Arguments) -> DecisionView:
    """Fetch a decision by its `job_id`, with its outcome if it has one.

    Call it when decide or answer gave `running`, with `wait_seconds` of 45, and again until `status` is
    `done` or `failed`. Do not ask the question a second time.
    """
    request = parse(ResultRequest, arguments)
    return await hitrate.decisions.decide.get_result(ledger, caller, request.job_id, request.wait_seconds)


async def report_action(ledger: Ledger, caller: Caller, arguments: Arguments) -> Receipt:
    """Say what was done with a decision, once that is known. This is not whether it was right.

    `taken` is `auto_applied` if you acted alone, `approved` if a person accepted the choice as it
    was, `edited` if they changed it first, and `rejected` if it was not used.
    """
    return single_result(await actions.report_actions(ledger, caller, [arguments]))


async def report_outcome(ledger: Ledger, caller: Caller, arguments: Arguments) -> Receipt:
    """Report what really happened after a decision. Report misses as faithfully as hits, and never guess.

    Send `job_id` or `ref`, and exactly one of `correct`, `best` (the right option, or a right answer's text)
    and `void: true` (nobody will ever know). To change an earlier report, add `correction: true`.
    Or send `item` to grade every decision on that `item`. Prefer `best`: it grades judges that chose differently.
    A decision with `owed: false` needs no outcome, but report one that you learn of.
    """
    return single_result(await outcomes.record_outcomes(ledger, caller, [arguments]))


async def bin_table(ledger: Ledger, caller: Caller, arguments: Arguments) -> ShortBinTable:
    """Read how often decisions were right in each range of score, for each category and judge.

    Call it to learn whether a score has meant anything so far. Judge a `hit_rate` by its `n` and
    its interval, `ci_low` to `ci_high`. A null rate is unknown, not zero. Filter by `category` to
    keep the answer short. If `left_out` is above 0, follow `advice` to see the rest.
    """
    return await asyncio.to_thread(bins.short_bin_table, ledger, caller, parse(BinQuery, arguments))


TOOLS = {
    tool.run.__name__: tool
    for tool in (
        Tool(decide, "Ask the judge", ("decide",), DecideRequest, Answer, idempotent=False),
        Tool(answer, "Ask for a written answer", ("decide",), AnswerRequest, Answer, idempotent=False),
        Tool(record, "Record your own decision", ("decide",), RecordRequest, Answer, idempotent=False),
        Tool(get_result, "Fetch a decision", ("decide", "read"), ResultRequest, DecisionView, read_only=True),
        Tool(report_action, "Report what was done", ("decide", "outcomes"), ActionRequest, Receipt),
        Tool(report_outcome, "Report what happened", ("outcomes",), OutcomeRequest, Receipt),
        Tool(bin_table, "Read hit rates", ("read", "figures"), BinQuery, ShortBinTable, read_only=True),
    )
}
