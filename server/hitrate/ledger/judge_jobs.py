"""Runs the judge for decisions that are `running`, under leases that another replica can take over."""

import logging
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from hitrate.domain.answers import Answer, answer_fields
from hitrate.domain.decisions import check_verdict, question_of, storable, take_verdict
from hitrate.domain.errors import HitrateError, JudgeFailed, Overloaded, TryLater
from hitrate.domain.question import Question
from hitrate.domain.rows import Decision, Job
from hitrate.domain.verdict import Verdict
from hitrate.judges.registry import Judges
from hitrate.ledger.answer_jobs import AssessedAnswer, check_agreement_judges, take_written, write_and_assess
from hitrate.ledger.batch import Batch
from hitrate.ledger.outage import retry_during_outage
from hitrate.ledger.staged_decision import StagedDecision
from hitrate.ledger.writer import Write, Writer
from hitrate.settings import Settings
from hitrate.store import jobs
from hitrate.store.database import Store
from hitrate.store.decisions import find_decisions, find_details

log = logging.getLogger(__name__)

LEASE = timedelta(seconds=20)
DRAIN_SECONDS = 20
# A question that kills every server that judges it must not go round for ever.
_MOST_ATTEMPTS = 5
_Result = Verdict | AssessedAnswer | HitrateError


class JobRunner:
    def __init__(
        self, store: Store, writer: Writer, judges: Judges, settings: Settings, clock: Callable[[], datetime]
    ) -> None:
        self._store, self._writer, self._judges, self._clock = store, writer, judges, clock
        check_agreement_judges(judges, settings)
        self._settings = settings
        self._owner = secrets.token_hex(8)
        self._queue_slots = threading.Semaphore(settings.job_queue)
        self._workers = threading.Semaphore(settings.job_workers)
        self._lock = threading.Lock()
        self._active: dict[tuple[str, str], tuple[Job, Future[Answer | None]]] = {}
        self._closed = threading.Event()

    def reserve(self) -> None:
        """Take a slot in the queue, to be used by `launch` or given back by `release`."""
        if self._closed.is_set() or not self._queue_slots.acquire(blocking=False):
            raise Overloaded("The judge's queue is full (HITRATE_JOB_QUEUE).", 10)

    def release(self) -> None:
        self._queue_slots.release()

    def lease(self, row: Decision, explain: bool, samples: int | None = None) -> Job:
        """Build the job by which this process holds a running decision."""
        return Job(
            seq=row.seq,
            project=row.project,
            job_id=row.job_id,
            owner=self._owner,
            leased_until=self._clock() + LEASE,
            attempts=1,
            explain=explain,
            samples=samples,
        )

    def launch(self, job: Job, category: str, question: Question | None) -> None:
        """Run the judge for `job` on a new thread, using a slot that was reserved."""
        future: Future[Answer | None] = Future()
        future.set_running_or_notify_cancel()
        with self._lock:
            self._active[job.project, job.job_id] = job, future
        threading.Thread(target=self._run, args=(job, category, question, future), name="job", daemon=True).start()

    def watch(self, project: str, job_id: str) -> Future[Answer | None] | None:
        """Return the future of a job's answer, or `None` if this process is not running the job."""
        with self._lock:
            active = self._active.get((project, job_id))
        return active[1] if active else None

    def keep_leases(self) -> None:
        """Renew this process's leases, and take over those that have lapsed."""
        self._extend(LEASE)
        with self._store.reading() as tx:
            lapsed = jobs.any_lapsed(tx, self._clock())
        while lapsed and not self._closed.is_set() and self._queue_slots.acquire(blocking=False):
            lapsed = False
            try:
                lapsed = self._take_over()
            finally:
                if not lapsed:
                    self.release()

    def close(self) -> None:
        """Let the jobs finish. Those that don't in time are handed to the next server at once."""
        deadline = time.monotonic() + DRAIN_SECONDS
        while futures := [future for _, future in self._snapshot()]:
            with suppress(TryLater):
                self._extend(LEASE)
            wait(futures, timeout=1)
            if time.monotonic() >= deadline:
                break
        self._closed.set()
        with suppress(TryLater):
            self._extend(timedelta())

    def _snapshot(self) -> list[tuple[Job, Future[Answer | None]]]:
        with self._lock:
            return list(self._active.values())

    def _extend(self, length: timedelta) -> None:
        if seqs := [job.seq for job, _ in self._snapshot()]:
            self._store.write(lambda tx: jobs.extend_leases(tx, self._owner, seqs, self._clock() + length))

    def _take_over(self) -> bool:
        now = self._clock()
        with self._store.writing() as tx:
            job = jobs.claim_lapsed(tx, self._owner, now, now + LEASE)
            if job is None or self.watch(job.project, job.job_id) is not None:
                return False
            [row] = find_decisions(tx, job.project, "job_id", [job.job_id])
            details = find_details(tx, [job.seq]).get(job.seq)
        question = question_of(details)
        if job.samples is not None and details is not None and details.task is not None:
            question = Question(details.task, ())
        log.info("Taking over job %s, whose lease lapsed", job.job_id)
        self.launch(job, row.category, question)
        return True

    def _run(self, job: Job, category: str, question: Question | None, future: Future[Answer | None]) -> None:
        answer = None
        try:
            with self._workers:
                if self._closed.is_set():
                    return
                started = time.monotonic()
                result = self._judge(job, category, question)
            latency_ms = round((time.monotonic() - started) * 1000)
            answer = self._store_result(job, question, result, latency_ms)
        except Exception:
            log.exception("Job %s could not be stored, and will be taken over", job.job_id)
        finally:
            with self._lock:
                # A failed ref may have been sent again already, under the same job id.
                if self._active.get((job.project, job.job_id), (None,))[0] is job:
                    del self._active[job.project, job.job_id]
            self.release()
            future.set_result(answer)

    def _judge(self, job: Job, category: str, question: Question | None) -> _Result:
        if question is None:
            return JudgeFailed("The server stopped while judging, and the question's text is not kept.")
        if job.attempts > _MOST_ATTEMPTS:
            return JudgeFailed(f"A server stopped while judging this question {_MOST_ATTEMPTS} times.")
        try:
            if job.samples is not None:
                return write_and_assess(self._judges, self._settings, category, question.task, job.samples)
            judge = self._judges.for_category(category)
            verdict = self._judges.ask(judge, job.project, category, question, explain=job.explain)
            check_verdict(verdict, question)
        except HitrateError as error:
            return error
        except Exception:
            log.exception("The judge raised on job %s", job.job_id)
            return JudgeFailed("The judge failed unexpectedly. The server's log has the cause.")
        return verdict

    def _store_result(self, job: Job, question: Question | None, result: _Result, latency_ms: int) -> Answer | None:
        write = Write(job.project, lambda batch: _finish(batch, job, question, result, latency_ms), [job.job_id])

        def commit() -> StagedDecision | None:
            return None if self._closed.is_set() else self._writer.submit(write).result()

        # The answer is paid for, so it waits for the database until the runner closes.
        staged = retry_during_outage(commit, give_up=lambda _seconds: False)
        if staged is None:
            return None
        assert staged.details is not None
        shown = staged.details
        if question is not None and isinstance(result, Verdict):
            # The caller gets the text even where the ledger does not keep it.
            options = [option.model_dump() for option in question.options]
            shown = replace(shown, options=options, rationale=result.rationale and storable(result.rationale))
        return Answer.model_validate(answer_fields(staged.row, shown))


def _finish(
    batch: Batch, job: Job, question: Question | None, result: _Result, latency_ms: int
) -> StagedDecision | None:
    staged = batch.find(job.job_id, None)
    if staged is None or staged.row.status != "running":
        return None
    batch.rewrite([staged])
    details = staged.details
    assert details is not None
    details.latency_ms = latency_ms
    if isinstance(result, HitrateError):
        staged.row.status, details.error = "failed", {"code": result.code, "message": result.message}
    elif isinstance(result, AssessedAnswer):
        take_written(staged.row, details, result)
        batch.join_held(staged, ())
    else:
        assert question is not None
        take_verdict(staged.row, details, question.options, result)
        staged.example = result.example
        staged.row.provable &= not result.knew_answer
        batch.join_held(staged, question.options)
    jobs.delete_job(batch.tx, job.seq)
    return staged
