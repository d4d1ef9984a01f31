"""The review queue: what a reviewer is shown, and what they answer."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from hitrate.domain import limits
from hitrate.domain.decisions import options_of
from hitrate.domain.errors import Invalid
from hitrate.domain.fields import Flag, Name, Reply, Request, Text, parse
from hitrate.domain.filters import JudgeFilter
from hitrate.domain.matching import answer_digest, find_best
from hitrate.domain.question import LETTERS, Option
from hitrate.domain.requests import OutcomeRequest
from hitrate.domain.rows import NO_OUTCOME, Decision, Details, Result

LEASE = timedelta(minutes=10)
"""How long a claim keeps other reviewers off a decision."""
SKIP = timedelta(days=1)
"""How long a skipped decision stays out of that reviewer's way."""

Part = Literal["spot_checks", "elevated", "proofs", "regrades", "rest"]
ReviewKind = Literal["outcome", "regrade"]


class QueueFilter(JudgeFilter):
    version: Name | None = None
    """Only this version of the caller's prompt or release."""
    part: Part | None = None
    """Only one part of the queue: spot_checks, elevated, proofs, regrades or rest."""


class QueueQuery(QueueFilter):
    limit: Annotated[int, Field(ge=1, le=limits.ARRAY_ITEMS)] = 100
    """How many to list at most."""


class QueueItem(Reply):
    """A decision's question. Its choice, score, action, rationale, metadata and any outcome are left out."""

    job_id: str
    ref: str | None
    kind: ReviewKind
    """What the answer will be stored as."""
    category: str
    decided_at: datetime
    task: str | None
    """`null` where the text was never sent or is erased. The ref then says where to look."""
    options: list[Option] | None
    """`null` where the answer is a free label. An erased option has only its id."""
    free_text: bool
    """Whether the decision is a written answer, which is reviewed as right or wrong."""
    answer: str | None
    reference: str | None
    """A `best` that was reported for the answer, and that only a person can compare with it."""


class Queue(Reply):
    items: list[QueueItem]
    more: bool
    """Whether others wait behind these."""


class Drawn(Queue):
    drawn: int
    """How many were put into the queue."""


class Left(Reply):
    """What waits for one reviewer."""

    decisions: int
    more: bool
    """Whether the count stopped short."""
    own: int
    """Second opinions that wait for someone else, since this reviewer gave the first."""
    claimed: int
    """Decisions that wait, and that other reviewers hold."""


class ReviewRequest(Request):
    """A reviewer's answer, as one of option, best, correct and void."""

    job_id: Name
    option: Annotated[int, Field(ge=0, lt=limits.OPTIONS)] | None = None
    """The right option's place in the list, from 0."""
    best: Text | None = None
    """The right answer in words. One that is no option makes the choice a miss."""
    confirmed: Flag = False
    """Store `best` even though it is no option and no known label."""
    correct: Flag | None = None
    """Whether a written answer is right."""
    void: Flag = False
    """Nobody can tell."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.option is not None) + (self.best is not None) + (self.correct is not None) + self.void != 1:
            raise ValueError("Send exactly one of option, best, correct and void: true")
        return self


class Reviewed(Reply):
    job_id: str
    kind: ReviewKind
    result: Result
    """What the answer makes of the judge's choice."""


def blind(row: Decision, details: Details | None, reference: str | None) -> QueueItem:
    """Return a decision's question without anything that would give away the judge's choice."""
    return QueueItem(
        job_id=row.job_id,
        ref=row.ref,
        kind="outcome" if row.outcome in NO_OUTCOME else "regrade",
        category=row.category,
        decided_at=row.decided_at,
        task=details.task if details else None,
        options=list(options_of(details)) or None,
        free_text=row.stance is not None,
        answer=details.answer if details else None,
        reference=reference,
    )


def as_outcome(request: ReviewRequest, row: Decision, options: tuple[Option, ...]) -> OutcomeRequest:
    """Convert a reviewer's answer to the outcome that means the same."""
    if not request.void and (request.correct is None) == (row.stance is not None):
        raise Invalid("Say whether a written answer is right or wrong. For any other decision, give the right answer.")
    if request.option is None:
        return parse(OutcomeRequest, request.model_dump(include={"job_id", "best", "correct", "void"}))
    if request.option >= (row.option_count or 0):
        raise Invalid(f"option is {request.option}, but the decision has {row.option_count or 'no'} options.")
    spellings = [options[request.option].id, options[request.option].description] if options else []
    for best in filter(str.strip, [*spellings, LETTERS[request.option]]):
        with suppress(Invalid):
            if not options or find_best(best, answer_digest(row, best), row, options) == request.option:
                return OutcomeRequest(job_id=row.job_id, best=best)
    # Such as the options "B" and "A", where every spelling of one names the other too.
    return OutcomeRequest(job_id=row.job_id, correct=request.option == row.choice_index)
