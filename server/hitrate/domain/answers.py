"""What callers read back about decisions and about their writes."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from hitrate.domain import limits
from hitrate.domain.errors import HitrateError
from hitrate.domain.fields import Name, Reply, Request
from hitrate.domain.filters import DecisionFilter
from hitrate.domain.grades import GradeEntry
from hitrate.domain.question import Option
from hitrate.domain.requests import Taken
from hitrate.domain.routing import Routing
from hitrate.domain.rows import Action, Decision, Details, Outcome, Result, Role, Source, Stance
from hitrate.domain.verdict import Judging


class Problem(Reply):
    code: str
    message: str


class Answer(Routing):
    job_id: str
    """Keep this: the outcome is reported against it."""
    status: Literal["running", "done", "failed", "taught"]
    ref: str | None
    item: str | None = None
    """The caller's key for the question."""
    choice: str | None
    """The id of the chosen option: its letter, unless it was given one."""
    option: str | None
    """The text of the chosen option."""
    separation: float | None
    """The top probability minus the runner-up's. A claim, not a measurement: obey `action` instead."""
    confidence: float | None
    """The probability claimed for the choice."""
    probabilities: list[float] | None
    rationale: str | None
    answer: str | None = None
    """The free-text answer."""
    stance: Stance | None = None
    """Whether that is direct, hedged or abstained. `unknown` where its language is not understood."""
    hedged: bool | None = None
    abstained: bool | None = None
    groups: list[int] | None = None
    """The group, by meaning, of the answer, which is 0, and then of each sample."""
    entropy: float | None = None
    """Of the groups' shares, in nats."""
    category: str
    judge: str | None
    version: str | None
    """The caller's own name for its prompt or release."""
    signal: str | None
    action: Action
    """auto: act alone. review: ask a person. review_elevated: ask, and flag it. refuse: do not act on it."""
    owed: bool
    """Whether an outcome must be reported. One that is owed and never comes counts against `auto`."""
    spot_check: bool
    """True if it would have had `auto`, and was drawn at random for review instead."""
    calibrated: float | None
    """The chance that the choice is right, fitted to outcomes. `null` until there are enough."""
    policy_version: int | None
    judging: Judging | None
    error: Problem | None
    """Why the decision failed."""


class OutcomeEntry(Reply):
    id: str | None
    """The sender's own id for the report."""
    result: Result | None
    """`null` while the entry is held."""
    correct: bool | None
    best: str | None
    void: bool
    outside_options: bool
    occurred_at: datetime | None
    settles_at: datetime | None
    note: str | None
    correction: bool
    token_name: str
    received_at: datetime
    retracted_at: datetime | None
    problem: str | None
    """Why a held entry could not join its decision, or why a person must compare `best` with the answer."""
    grade: str | None
    """The name of the grade that it was worked out from. `null` for an explicit outcome."""
    shared_from: str | None = None
    """The job id of the decision on the same item whose outcome it was worked out from."""


class HeldOutcome(OutcomeEntry):
    ref: str | None
    item: str | None = None
    """Set where the outcome named an item in place of a ref."""


class DecisionView(Answer):
    """A decision with its input and all that happened since."""

    task: str | None
    options: list[Option] | None
    metadata: dict[str, Any] | None
    source: Source
    role: Role | None = None
    """Set where the caller did not get this answer: a cascade went on past this `member`, or it is a `shadow`."""
    parent: str | None = None
    """For a member or a shadow: the job id of the decision that the caller got, which holds the text."""
    token_name: str
    decided_at: datetime
    received_at: datetime
    trace: str | None
    step: int | None
    trace_id: str | None
    latency_ms: int | None
    input_tokens: int | None
    output_tokens: int | None
    samples: list[str] | None
    erased_at: datetime | None
    taken: Taken | None
    chance: float
    """The chance that it had of owing an outcome."""
    outcome: Outcome
    """Until a final one comes: `pending` if it is owed, and `unchecked` if not."""
    history: list[OutcomeEntry]
    grades: list[GradeEntry]


def answer_fields(row: Decision, details: Details | None) -> dict[str, Any]:
    """Return the fields of the `Answer` for a decision."""
    details = details or Details()
    chosen = details.options[row.choice_index] if details.options and row.choice_index is not None else None
    understood = row.stance not in (None, "unknown")
    return {
        "job_id": row.job_id,
        "status": row.status,
        "ref": row.ref,
        "item": row.item,
        "choice": row.choice,
        "option": (chosen and chosen["description"]) or None,
        "separation": row.separation,
        "confidence": row.confidence,
        "probabilities": details.probabilities,
        "rationale": details.rationale,
        "answer": details.answer,
        "stance": row.stance,
        "hedged": row.stance == "hedged" if understood else None,
        "abstained": row.stance == "abstained" if understood else None,
        "groups": details.groups,
        "entropy": details.entropy,
        "category": row.category,
        "judge": row.judge,
        "signal": row.signal,
        "version": row.version,
        "action": row.action,
        "owed": row.owed,
        "spot_check": row.spot_check,
        "calibrated": row.calibrated,
        "policy_version": row.policy_version,
        "judging": details.judging,
        "error": details.error,
        **(details.routing or {"why": _why_unrouted(row)}),
    }


def _why_unrouted(row: Decision) -> str:
    if row.status == "done" and row.source == "historical":
        return "Its item was already graded, so the answer could have been read, and the policy did not route it."
    return _UNROUTED[row.status]


_UNROUTED = {
    "running": "The judge is still at work. Collect the answer with get_result.",
    "failed": "The judge gave no answer. Send the same ref again to retry.",
    "taught": "This is an example that the learned judge was taught, so the policy did not route it.",
    "done": "This decision was made before hitrate saw it, so the policy did not route it.",
}


Wait = Annotated[float, Field(ge=0, le=limits.WAIT_SECONDS, description="How long to wait if it is still running.")]


class ResultRequest(Request):
    job_id: Name
    """The id that decide or record returned."""
    wait_seconds: Wait = 0


class Page(Request):
    limit: Annotated[int, Field(ge=1, le=limits.PAGE_ROWS)] = 100
    cursor: Name | None = None
    """The `next_cursor` of the page before."""


class DecisionQuery(DecisionFilter, Page):
    ref: Name | None = None
    item: Name | None = None
    """Only the decisions on this item."""
    status: Literal["running", "done", "failed", "taught"] | None = None
    outcome: Outcome | None = None
    version: Name | None = None
    """Only this version of the caller's prompt or release."""
    owed: bool | None = None
    """Only decisions that owe an outcome, or only those that do not."""
    spot_check: bool | None = None
    """Only spot checks, or only the rest."""
    order: Literal["newest", "oldest", "highest_score", "lowest_score"] = "newest"
    """Age goes by decided_at."""


class DecisionPage(Reply):
    decisions: list[DecisionView]
    next_cursor: str | None


class HeldPage(Reply):
    held: list[HeldOutcome]
    next_cursor: str | None


ItemStatus = Literal["stored", "duplicate", "held", "skipped", "rejected"]


@dataclass(slots=True)
class Receipt:
    """What became of one item of a write."""

    status: ItemStatus
    job_id: str | None = None
    ref: str | None = None
    outcome: Outcome | None = None
    """For an outcome: where the decision now stands."""
    outside_options: bool | None = None
    """For an outcome: whether the right answer was never offered."""
    action: Action | None = None
    """For a recorded decision: what to do with it."""
    error: Problem | None = None
    owed: bool | None = None
    """Whether the decision owes an outcome. `null` where there is no decision yet."""
    spot_check: bool | None = None
    """Whether the decision was drawn for review in place of `auto`."""


def receipt_for(status: ItemStatus, row: Decision, **fields: Any) -> Receipt:
    """Return the receipt of a write that concerns a stored decision."""
    return Receipt(status, row.job_id, row.ref, owed=row.owed, spot_check=row.spot_check, **fields)


class Receipts(Reply):
    """The answer to an array: counts by status, and one result for each item, in order."""

    stored: int = 0
    duplicate: int = 0
    held: int = 0
    skipped: int = 0
    rejected: int = 0
    results: list[Receipt]


def problem_of(error: HitrateError) -> Problem:
    return Problem(code=error.code, message=error.message)
