"""Asks a category's shadows in the background, under leases that another replica can take over.

They have their own workers and their own queue, so that a slow one takes no place from a caller's decision.
"""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from hitrate.domain.decisions import question_of
from hitrate.domain.errors import JudgeFailed, TryLater
from hitrate.domain.question import Question
from hitrate.domain.rows import ShadowJob
from hitrate.judges.registry import Judges
from hitrate.ledger.asking import LEASE, Asked, ask, refusal_to_ask
from hitrate.ledger.batch import Batch
from hitrate.ledger.members import add_unused_answer, keep_example
from hitrate.ledger.outage import retry_during_outage
from hitrate.ledger.staged_decision import StagedDecision
from hitrate.ledger.writer import Write, Writer
from hitrate.store import shadow_jobs
from hitrate.store.database import Store
from hitrate.store.decisions import find_decisions, find_details

log = logging.getLogger(__name__)

SHADOW = "shadow"
"""The key of a shadow's metadata that holds its name in hitrate.toml, since two may ask the same model."""
_WORKERS = 4
_HELD_IN_MEMORY = 200


class ShadowRunner:
    def __init__(self, store: Store, writer: Writer, judges: Judges, owner: str, clock: Callable[[], datetime]) -> None:
        self._store, self._writer, self._judges, self._owner, self._clock = store, writer, judges, owner, clock
        self._workers = threading.Semaphore(_WORKERS)
        self._active: set[tuple[int, str]] = set()
        self._changed = threading.Condition()
        self._closed = False

    def lease(self, batch: Batch, parent: StagedDecision) -> list[ShadowJob]:
        """Store a job for each shadow of the decision's category, in the transaction that stores its answer."""
        row = parent.row
        leased = [
            ShadowJob(row.seq, reference, row.project, row.job_id, self._owner, batch.now + LEASE, attempts=1)
            for reference in self._judges.config.shadows.get(row.category, ())
        ]
        if leased:
            shadow_jobs.insert_shadow_jobs(batch.tx, leased)
        return leased

    def launch(self, job: ShadowJob, category: str, question: Question | None) -> None:
        """Ask the shadow on a new thread. If too many wait, the job is left to lapse and to be taken over."""
        with self._changed:
            if self._closed or len(self._active) >= _HELD_IN_MEMORY or (job.seq, job.judge) in self._active:
                return
            self._active.add((job.seq, job.judge))
        threading.Thread(target=self._run, args=(job, category, question), name="shadow", daemon=True).start()

    def keep_leases(self) -> None:
        """Renew this process's leases, and take over as many lapsed ones as there is room for."""
        self._extend(LEASE)
        now, room = self._clock(), _HELD_IN_MEMORY - len(self._active)
        with self._store.reading() as tx:
            if self._closed or room <= 0 or not shadow_jobs.any_shadow_lapsed(tx, now):
                return
        claimed = self._store.write(
            lambda tx: shadow_jobs.claim_lapsed_shadows(tx, self._owner, now, now + LEASE, room)
        )
        for job in claimed:
            with self._store.reading() as tx:
                [row] = find_decisions(tx, job.project, "job_id", [job.job_id])
                question = question_of(find_details(tx, [job.seq]).get(job.seq))
            self.launch(job, row.category, question)

    def wait(self, seconds: float) -> bool:
        """Wait until this process has no shadow's job, and tell whether that came in time."""
        with self._changed:
            return self._changed.wait_for(lambda: not self._active, seconds)

    def close(self, seconds: float) -> None:
        """Give the jobs some seconds to finish, and hand the rest to the next server at once."""
        self.wait(seconds)
        with suppress(TryLater):
            self._extend(timedelta())
        self._closed = True

    def _extend(self, length: timedelta) -> None:
        with self._changed:
            keys = list(self._active)
        if keys:
            until = self._clock() + length
            self._store.write(lambda tx: shadow_jobs.extend_shadow_leases(tx, self._owner, keys, until))

    def _run(self, job: ShadowJob, category: str, question: Question | None) -> None:
        try:
            with self._workers:
                if self._closed:
                    return
                asked = self._ask(job, category, question)
            write = Write(job.project, lambda batch: _finish(batch, job, question, asked), [job.job_id])
            retry_during_outage(
                lambda: None if self._closed else self._writer.submit(write).result(), give_up=lambda _seconds: False
            )
        except Exception:
            log.exception("A shadow's answer to job %s could not be stored, and will be taken over", job.job_id)
        finally:
            with self._changed:
                self._active.discard((job.seq, job.judge))
                self._changed.notify_all()

    def _ask(self, job: ShadowJob, category: str, question: Question | None) -> Asked:
        if job.judge not in self._judges.config.shadows.get(category, ()):
            return Asked(JudgeFailed("The category no longer has this shadow."), 0, job.judge)
        name = self._judges.plan(job.judge).name
        if (refusal := refusal_to_ask(question, job.attempts)) is not None:
            return Asked(refusal, 0, name)
        assert question is not None
        asked = ask(self._judges, job.judge, job.project, job.job_id, category, question, explain=False)
        return replace(asked, name=name)


def _finish(batch: Batch, job: ShadowJob, question: Question | None, asked: Asked) -> None:
    parent = batch.find(job.job_id, None)
    if shadow_jobs.delete_shadow_job(batch.tx, job) and parent is not None:
        add_unused_answer(batch, parent, "shadow", question, asked).metadata = {SHADOW: job.judge}
        keep_example(batch, parent, asked)
