"""Asking a new judge the questions whose answers are known. Each answer is committed as it comes."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Protocol

from hitrate.domain.access import Caller
from hitrate.domain.decisions import question_of
from hitrate.domain.digests import digest, question_digest
from hitrate.domain.errors import HitrateError, Invalid, JudgeFailed, NotFound, TooLarge
from hitrate.domain.rows import Decision
from hitrate.domain.tunings import TUNED
from hitrate.domain.verdict import Verdict
from hitrate.judges.learned_judge import LearnedJudge
from hitrate.judges.tuned_judge import TunedJudge
from hitrate.learning.rehearsal import Rehearsal
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import read_current
from hitrate.ledger.lease_lock import lease_lock
from hitrate.ledger.outage import retry_during_outage
from hitrate.releases.check import full_name
from hitrate.releases.queries.questions import find_by_seqs, list_answered, list_graded_live
from hitrate.releases.replay_models import Replay, ReplayQuery
from hitrate.releases.replay_writes import ORIGINAL, Original, grade_again, store_answer
from hitrate.store.decisions import find_decisions, find_details
from hitrate.store.series import list_series

_READ_AT_ONCE = 500
_FAILURES_IN_A_ROW = 20
_OUTAGE_SECONDS = 120


class ReplayListener(Protocol):
    def waiting(self) -> None:
        """Another replay of this judge is under way, and this one waits for it."""

    def moved(self, summary: Replay) -> None: ...


def replay(ledger: Ledger, caller: Caller, reference: str, query: ReplayQuery, progress: ReplayListener) -> Replay:
    """Ask a judge the questions whose answers are known, but for those that it has answered.

    `reference` is `provider:model` or a key of hitrate.toml.
    """
    caller.require("admin")
    run = _Run(ledger, caller, reference, query)
    if query.dry_run:
        for _ in run.unasked():
            pass
        return run.summary
    ledger.judges.get(reference).check()
    with lease_lock(ledger, caller.project, run.key, progress.waiting):
        run.ask_all(lambda: progress.moved(run.summary))
    return run.summary


class _Run:
    def __init__(self, ledger: Ledger, caller: Caller, reference: str, query: ReplayQuery) -> None:
        self._ledger, self._caller, self._reference, self._query = ledger, caller, reference, query
        plan = ledger.judges.plan(reference)
        models = sorted(model.measurement for model in plan.models)
        self.key = digest("replay", plan.name, plan.signal, models, query.run)
        self.summary = Replay(judge=plan.name)
        self._graded_live: set[tuple[str, int | None]] | None = None
        self._failures = 0
        judge = None if query.dry_run else ledger.judges.get(reference)
        self._rehearsal = Rehearsal(judge) if isinstance(judge, LearnedJudge) else None
        tuned = ledger.judges.get(reference) if plan.models[0].provider == TUNED else None
        self._tuned_on = tuned.tuned_on() if isinstance(tuned, TunedJudge) else frozenset()
        self._passed_over: list[Decision] = []

    def ask_all(self, moved: Callable[[], None]) -> None:
        # On the way out, even by Ctrl-C, the pool waits for the answers that are being paid for.
        with ThreadPoolExecutor(self._query.concurrency, "replay") as pool:
            asking: set[Future[str | HitrateError]] = set()

            def collect(most_left: int) -> None:
                while len(asking) > most_left:
                    for future in wait(asking, return_when=FIRST_COMPLETED).done:
                        asking.remove(future)
                        self._count(future.result())
                    moved()

            for original in self.unasked():
                asking.add(pool.submit(self._ask, original))
                # One at a time until the judge has shown that it works, and who it is. A learned one needs each
                # answer before the next question.
                collect(0 if self._graded_live is None or self._rehearsal else self._query.concurrency - 1)
                if self._failures >= _FAILURES_IN_A_ROW:
                    break
            collect(0)

    def unasked(self) -> Iterator[Original]:
        """Yield the questions that are still to ask, and grade again earlier answers whose right option has changed."""
        seqs = self._questions()
        self.summary.questions = len(seqs)
        for start in range(0, len(seqs), _READ_AT_ONCE):
            with self._ledger.store.reading() as tx:
                rows = find_by_seqs(tx, seqs[start : start + _READ_AT_ONCE])
                refs = {self._ref(rows[seq]): rows[seq] for seq in seqs[start : start + _READ_AT_ONCE]}
                done = {row.ref: row for row in find_decisions(tx, self._caller.project, "ref", refs)}
            for earlier in done.values():
                if earlier.source == "replay" and earlier.judge and self._graded_live is None:
                    self._note_judge(earlier.judge)
            for ref, row in refs.items():
                if ref in done or (row.category, row.question_digest) in (self._graded_live or ()):
                    self.summary.already += 1
                    self._passed_over += [row] if self._rehearsal else []
                    if ref in done and done[ref].best_index != row.best_index and not self._query.dry_run:
                        self._correct(row, done[ref])
                elif (original := self._original(row)) is not None:
                    if self._was_tuned_on(original):
                        self.summary.questions -= 1
                        self.summary.tuned_on += 1
                    else:
                        yield original

    def _was_tuned_on(self, original: Original) -> bool:
        # By its text, since the row's own digest may be its item's.
        question = question_of(original.details) if self._tuned_on else None
        if question is None:
            return False
        return question_digest(question.task, (option.description for option in question.options)) in self._tuned_on

    def _questions(self) -> Sequence[int]:
        ledger, query = self._ledger, self._query
        with read_current(ledger, self._caller.project, "rows") as tx:
            series = list_series(tx, self._caller.project, query.category)
            if query.against is not None:
                old = full_name(ledger, series, query.against)
                if not (series := {key: name for key, name in series.items() if name.judge == old}):
                    raise NotFound(f"The judge {old!r} has no decisions here. `hitrate bins` shows those that have.")
            return list_answered(tx, series.keys(), query.since)[: query.limit]

    def _ref(self, row: Decision) -> str:
        parts = (self.key, digest(row.category, row.question_digest))
        return "replay:" + "".join(part.to_bytes(8, signed=True).hex() for part in parts)

    def _original(self, row: Decision) -> Original | None:
        """Read a decision's question, or return `None` if its text or outcome has gone since the replay began."""
        with self._ledger.store.reading() as tx:
            details = find_details(tx, [row.seq])[row.seq]
        return None if details.task is None or row.best_index is None else Original(row, details, self._ref(row))

    def _correct(self, row: Decision, replayed: Decision) -> None:
        with self._ledger.store.reading() as tx:
            details = find_details(tx, [replayed.seq]).get(replayed.seq)
        # Another decision on the same question may list the options in another order.
        if details and details.metadata == {ORIGINAL: row.job_id} and (original := self._original(row)):
            self._ledger.writer.run(grade_again(self._caller, original))
            self.summary.corrected += 1

    def _verdict(self, original: Original) -> Verdict:
        question, row = question_of(original.details), original.row
        assert question is not None
        if self._rehearsal is None:
            return self._ledger.judges.get(self._reference).judge(question, explain=False)
        # So that a replay which was stopped goes on with what it had learnt.
        passed_over, self._passed_over = self._passed_over, []
        for earlier in filter(None, map(self._original, passed_over)):
            self._verdict(earlier)
        assert row.best_index is not None
        return self._rehearsal.answer(row.category, row.job_id, question, row.best_index)

    def _ask(self, original: Original) -> str | HitrateError:
        try:
            verdict = self._verdict(original)
            if verdict.knew_answer:
                return Invalid("An earlier question had the same task, so the learned judge knew its answer.")
            write = store_answer(self._caller, original, verdict)
        except (Invalid, JudgeFailed, TooLarge) as error:
            return error
        # The answer is paid for, so it waits out a database that is down.
        retry_during_outage(lambda: self._ledger.writer.run(write), give_up=lambda seconds: seconds >= _OUTAGE_SECONDS)
        return verdict.judge

    def _count(self, result: str | HitrateError) -> None:
        if isinstance(result, HitrateError):
            self.summary.failed += 1
            self.summary.error = result.message
            self._failures += isinstance(result, JudgeFailed)
            return
        self.summary.asked += 1
        self._failures = 0
        if self._graded_live is None:
            self._note_judge(result)

    def _note_judge(self, judge: str) -> None:
        """Note the judge's full name, and read which questions it has been graded on outside replays."""
        self.summary.judge = judge
        with self._ledger.store.reading() as tx:
            self._graded_live = list_graded_live(tx, list_series(tx, self._caller.project, judge=judge).keys())
