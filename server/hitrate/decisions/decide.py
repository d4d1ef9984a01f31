"""Asking the judge: the row is committed first, and the caller waits for only so long."""

import asyncio
import time
from concurrent.futures import Future

from hitrate.decisions.allowance import charge
from hitrate.decisions.read import get_decision, read_answer
from hitrate.decisions.record import find_repeat
from hitrate.decisions.trace_id import current_trace_id
from hitrate.domain.access import Caller
from hitrate.domain.answers import Answer, DecisionView
from hitrate.domain.decisions import running
from hitrate.domain.errors import HitrateError
from hitrate.domain.question import Question
from hitrate.domain.requests import AnswerRequest, DecideRequest
from hitrate.domain.rows import Job
from hitrate.judges.answer_writer import as_writer
from hitrate.ledger.batch import Batch
from hitrate.ledger.context import Ledger
from hitrate.ledger.similar_decisions import with_similar_quoted
from hitrate.ledger.writer import Write, committed

_POLL_SECONDS = 0.25


async def decide(ledger: Ledger, caller: Caller, request: DecideRequest | AnswerRequest) -> Answer:
    """Ask the judge to choose or to write, and return its answer, or a `running` one if the wait runs out."""
    caller.require("decide")
    deadline = time.monotonic() + ledger.wait_seconds
    job_id = await _start(ledger, caller, request)
    return await with_similar_quoted(ledger, caller, await _wait(ledger, caller.project, job_id, deadline))


async def get_result(ledger: Ledger, caller: Caller, job_id: str, wait_seconds: float = 0) -> DecisionView:
    """Return a decision, waiting up to `wait_seconds` if it is still running."""
    view = await asyncio.to_thread(get_decision, ledger, caller, job_id)
    if view.status != "running" or not wait_seconds:
        return view
    await _wait(ledger, caller.project, job_id, time.monotonic() + min(wait_seconds, ledger.wait_seconds))
    return await asyncio.to_thread(get_decision, ledger, caller, job_id)


async def _start(ledger: Ledger, caller: Caller, request: DecideRequest | AnswerRequest) -> str:
    """Store the running decision and launch its job, unless its ref repeats one. Return the job id."""
    if isinstance(request, DecideRequest):
        question, explain, samples = request.question, request.rationale, None
    else:
        question, explain, samples = Question(request.task, ()), False, request.samples
    # A repeated ref needs neither a judge nor a place in the queue, so a refusal waits until it is looked up.
    refusal: HitrateError | None = None
    try:
        judge = ledger.judges.for_category(request.category)
        if samples is not None:
            judge = as_writer(judge)
        judge.check_options(len(question.options))
        judge.check()
        ledger.jobs.reserve()
    except HitrateError as error:
        if request.ref is None:
            raise
        refusal = error
    trace_id = current_trace_id()

    def apply(batch: Batch) -> tuple[str, Job | None]:
        row, details = running(caller, request, batch.now, trace_id)
        staged = find_repeat(batch, row)
        if staged is not None and staged.row.status != "failed":
            return staged.row.job_id, None
        if refusal is not None:
            raise refusal
        charge(ledger, batch.tx, caller, batch.now)
        if staged is None:
            staged = batch.add(row, details)
        else:
            staged.row.status, staged.details, staged.rewritten = "running", details, True
            batch.note_if_graded(staged.row)
        job = ledger.jobs.lease(staged.row, explain, samples)
        batch.new_jobs.append((staged, job))
        return staged.row.job_id, job

    def launch(future: Future[tuple[str, Job | None]]) -> None:
        # This runs on the writer's thread, so a caller who hangs up cannot stop it.
        job = None if future.cancelled() or future.exception() else future.result()[1]
        if job is not None:
            ledger.jobs.launch(job, request.category, question)
        elif refusal is None:
            ledger.jobs.release()

    future: Future[tuple[str, Job | None]]
    try:
        future = ledger.writer.submit(Write(caller.project, apply, refs=[request.ref] if request.ref else []))
    except HitrateError as error:
        future = Future()
        future.set_exception(error)
    future.add_done_callback(launch)
    job_id, _ = await committed(future)
    return job_id


async def _wait(ledger: Ledger, project: str, job_id: str, deadline: float) -> Answer:
    if (local := ledger.jobs.watch(project, job_id)) is not None:
        waiter = asyncio.wrap_future(local)
        await asyncio.wait([waiter], timeout=deadline - time.monotonic())
        if waiter.done() and (answer := waiter.result()) is not None:
            return answer
    # Another replica has the job, or time is up.
    while True:
        answer = await asyncio.to_thread(read_answer, ledger, project, job_id)
        if answer.status != "running" or time.monotonic() >= deadline:
            return answer
        await asyncio.sleep(_POLL_SECONDS)
