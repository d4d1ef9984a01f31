"""Runs the judge for decisions that are `running`, under leases that another replica can take over."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from hitrate.domain.answers import Answer, answer_fields
from hitrate.domain.decisions import question_of, storable
from hitrate.domain.errors import Overloaded, TryLater
from hitrate.domain.question import Question
from hitrate.domain.rows import Decision, Job, ShadowJob
from hitrate.domain.verdict import Verdict
from hitrate.judges.cascades import Member, members_of
from hitrate.judges.registry import Judges
from hitrate.ledger.answer_jobs import check_agreement_judges, write_and_assess
from hitrate.ledger.asking import LEASE, Asked, ask, guarded, refusal_to_ask, take_asked
from hitrate.ledger.batch import Batch
from hitrate.ledger.flush import Route
from hitrate.ledger.members import add_unused_answer, ends_cascade, keep_example
from hitrate.ledger.outage import retry_during_outage
from hitrate.ledger.shadow_jobs import ShadowRunner
from hitrate.ledger.staged_decision import StagedDecision
from hitrate.ledger.writer import Write, Writer
from hitrate.settings import Settings
from hitrate.store import jobs
from hitrate.store.database import Store
from hitrate.store.decisions import find_decisions, find_details

log = logging.getLogger(__name__)

DRAIN_SECONDS = 20


class _Finished(NamedTuple):
    staged: StagedDecision | None
    """`None` if another process has stored the answer, or this one is closing."""
    shadows: list[ShadowJob]


class JobRunner:
    def __init__(
        self,
        store: Store,
        writer: Writer,
        judges: Judges,
        settings: Settings,
        clock: Callable[[], datetime],
        route: Route,
    ) -> None:
        self._store, self._writer, self._judges, self._clock = store, writer, judges, clock
        check_agreement_judges(judges, settings)
        self._settings, self._route = settings, route
        self._owner = secrets.token_hex(8)
        self._queue_slots = threading.Semaphore(settings.job_queue)
        self._workers = threading.Semaphore(settings.job_workers)
        self._lock = threading.Lock()
        self._active: dict[tuple[str, str], tuple[Job, Future[Answer | None]]] = {}
        self._closed = threading.Event()
        self.shadows = ShadowRunner(store, writer, judges, self._owner, clock)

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
        self.shadows.keep_leases()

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
        self.shadows.close(deadline - time.monotonic())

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
            answer = self._answer(job, category, question)
        except Exception:
            log.exception("Job %s could not be stored, and will be taken over", job.job_id)
        finally:
            with self._lock:
                # A failed ref may have been sent again already, under the same job id.
                if self._active.get((job.project, job.job_id), (None,))[0] is job:
                    del self._active[job.project, job.job_id]
            self.release()
            future.set_result(answer)

    def _answer(self, job: Job, category: str, question: Question | None) -> Answer | None:
        """Ask the category's judge, or its cascade's in turn, and store the answer.

        Nothing is stored before the last answer, so a job that is taken over starts again from the first member.
        """
        members = members_of(self._judges.config, self._judges.plan, category) if job.samples is None else []
        passed: list[Asked] = []
        to_ask: Sequence[Member | None] = members or (None,)
        for member in to_ask:
            with self._workers:
                if self._closed.is_set():
                    return None
                asked = self._judge(job, category, question, member)
            is_last = member is None or member is members[-1]
            if (is_last or isinstance(asked.result, Verdict)) and (
                finished := self._commit(job, question, asked, passed, is_last=is_last)
            ):
                if finished.staged is None:
                    return None
                for shadow in finished.shadows:
                    self.shadows.launch(shadow, category, question)
                return _answer_of(finished.staged, question, asked)
            passed.append(asked)
        return None

    def _judge(self, job: Job, category: str, question: Question | None, member: Member | None) -> Asked:
        if (refusal := refusal_to_ask(question, job.attempts)) is not None:
            return Asked(refusal, 0, member and member.name)
        assert question is not None
        if (samples := job.samples) is not None:
            return guarded(
                job.job_id, lambda: write_and_assess(self._judges, self._settings, category, question.task, samples)
            )
        reference = member and member.reference
        asked = ask(self._judges, reference, job.project, job.job_id, category, question, explain=job.explain)
        return asked if member is None else asked.as_member(member)

    def _commit(
        self, job: Job, question: Question | None, asked: Asked, passed: Sequence[Asked], *, is_last: bool
    ) -> _Finished | None:
        """Store the answer, unless the cascade must go on, for which it returns `None`."""

        def apply(batch: Batch) -> _Finished | None:
            staged = batch.find(job.job_id, None)
            if staged is None or staged.row.status != "running":
                return _Finished(None, [])
            batch.rewrite([staged])
            if not is_last and not ends_cascade(batch, staged, question, asked, self._route):
                return None
            _finish(batch, staged, question, asked, passed)
            jobs.delete_job(batch.tx, job.seq)
            has_verdict = isinstance(asked.result, Verdict)
            return _Finished(staged, self.shadows.lease(batch, staged) if has_verdict else [])

        def commit() -> _Finished | None:
            if self._closed.is_set():
                return _Finished(None, [])
            return self._writer.submit(Write(job.project, apply, [job.job_id])).result()

        # The answer is paid for, so it waits for the database until the runner closes.
        return retry_during_outage(commit, give_up=lambda _seconds: False)


def _answer_of(staged: StagedDecision, question: Question | None, asked: Asked) -> Answer:
    assert staged.details is not None
    shown, result = staged.details, asked.result
    if question is not None and isinstance(result, Verdict):
        # The caller gets the text even where the ledger does not keep it.
        options = [option.model_dump() for option in question.options]
        shown = replace(shown, options=options, rationale=result.rationale and storable(result.rationale))
    return Answer.model_validate(answer_fields(staged.row, shown))


def _finish(
    batch: Batch, staged: StagedDecision, question: Question | None, asked: Asked, passed: Sequence[Asked]
) -> None:
    assert staged.details is not None
    take_asked(staged.row, staged.details, question, asked)
    if staged.row.status != "done":
        return
    assert question is not None
    batch.join_held(staged, question.options)
    for earlier in passed:
        add_unused_answer(batch, staged, "member", question, earlier)
    for each in (*passed, asked):
        keep_example(batch, staged, each)
