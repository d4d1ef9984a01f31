"""Putting one question to one judge for a job, and filling a row from what came of it."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta

from hitrate.domain.decisions import check_verdict, take_verdict
from hitrate.domain.errors import HitrateError, JudgeFailed
from hitrate.domain.question import Question
from hitrate.domain.rows import Decision, Details
from hitrate.domain.verdict import Verdict
from hitrate.judges.cascades import Member
from hitrate.judges.registry import Judges
from hitrate.ledger.answer_jobs import AssessedAnswer, take_written

log = logging.getLogger(__name__)

LEASE = timedelta(seconds=20)
# A question that kills every server that judges it must not go round for ever.
_MOST_ATTEMPTS = 5


@dataclass(frozen=True, slots=True)
class Asked:
    result: Verdict | AssessedAnswer | HitrateError
    latency_ms: int
    name: str | None = None
    """What a failure is filed under, where the category asks several judges."""

    def as_member(self, member: Member) -> "Asked":
        """Return the same answer, filed under the judge's name in its cascade."""
        result = self.result
        if isinstance(result, Verdict):
            result = result.model_copy(update={"judge": member.judge(result.judge)})
        return replace(self, result=result, name=member.name)


def refusal_to_ask(question: Question | None, attempts: int) -> JudgeFailed | None:
    """Return why a job that was taken over cannot be run, if it cannot."""
    if question is None:
        return JudgeFailed("The server stopped while judging, and the question's text is not kept.")
    if attempts > _MOST_ATTEMPTS:
        return JudgeFailed(f"A server stopped while judging this question {_MOST_ATTEMPTS} times.")
    return None


def ask(
    judges: Judges,
    reference: str | None,
    project: str,
    job_id: str,
    category: str,
    question: Question,
    *,
    explain: bool,
) -> Asked:
    """Ask the judge that `reference` names, or else the category's own."""

    def verdict_of() -> Verdict:
        judge = judges.for_category(category) if reference is None else judges.get(reference)
        judge.check_options(len(question.options))
        verdict = judges.ask(judge, project, category, question, explain=explain)
        check_verdict(verdict, question)
        return verdict

    return guarded(job_id, verdict_of)


def guarded(job_id: str, work: Callable[[], Verdict | AssessedAnswer]) -> Asked:
    """Time a judge's work, and return its result or its error."""
    started = time.monotonic()
    result: Verdict | AssessedAnswer | HitrateError
    try:
        result = work()
    except HitrateError as error:
        result = error
    except Exception:
        log.exception("The judge raised on job %s", job_id)
        result = JudgeFailed("The judge failed unexpectedly. The server's log has the cause.")
    return Asked(result, round((time.monotonic() - started) * 1000))


def take_asked(row: Decision, details: Details, question: Question | None, asked: Asked) -> None:
    """Fill a running decision from the judge's result, and mark it as done or failed."""
    result, details.latency_ms = asked.result, asked.latency_ms
    if isinstance(result, HitrateError):
        row.status, row.judge, details.error = "failed", asked.name, {"code": result.code, "message": result.message}
    elif isinstance(result, AssessedAnswer):
        take_written(row, details, result)
    else:
        assert question is not None
        take_verdict(row, details, question.options, result)
        row.provable &= not result.knew_answer
