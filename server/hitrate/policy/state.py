"""What the policy has learnt of a series. All of it can be worked out again from the rows and the restarts."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import BaseModel

from hitrate.domain.rows import Action, Outcome, Result
from hitrate.domain.spans import ENDLESS, Span
from hitrate.policy.calibrator import Fit
from hitrate.policy.rules import LAPSE


class Proof(NamedTuple):
    """Where a bin's proof stands after some of its rows."""

    hits: int = 0
    misses: int = 0
    """With `hits`, since the proof last started. They stop once it is proven."""
    proven: bool = False
    cusum: float = 0.0
    lost: bool = False
    """Whether it last started because of an alarm."""
    waiting_on: str | None = None
    """The job id of the row where it has stopped."""


class ProofRow(NamedTuple):
    """What a proof needs to know of a decision."""

    seq: int
    job_id: str
    score: float
    outcome: Outcome
    made_at: datetime
    outcome_at: datetime | None = None
    settles_as: Result | None = None
    settles_at: datetime | None = None
    edited_not_upheld: bool = False
    """It was edited, and no regrade says that the original was right."""
    asked_before: int | None = None
    """The seq of the series' last earlier decision on the same question."""


class PastRow(NamedTuple):
    """What a dry run needs to know of a decision."""

    row: ProofRow
    question_digest: int | None
    live: bool
    action: Action
    tie: bool


class Running(NamedTuple):
    """A decision that the judge is still at work on. It may yet join any bin, at the place that it already has."""

    seq: int
    job_id: str
    made_at: datetime


class BinCheckpoint(NamedTuple):
    """One bin's rows in one checkpoint, and its proof after them."""

    epoch: int
    proof: Proof
    hits: int = 0
    misses: int = 0
    pending: int = 0
    overdue: int = 0
    repeats: int = 0


@dataclass(slots=True)
class Checkpoint:
    """A few hundred consecutive rows of a series. The last one of a series is open, and ends at ENDLESS."""

    series_id: int
    first_seq: int
    last_seq: int = ENDLESS
    decisions: int = 0
    live_outcomes: int = 0
    historical_outcomes: int = 0
    due_at: datetime | None = None
    """When time alone will next change how its rows are read."""
    legs: dict[int, BinCheckpoint] = field(default_factory=dict)


class BinProofState(BaseModel):
    epoch: int
    """New whenever the proof is begun afresh, which voids the legs stored before."""
    after_seq: int
    """The proof reads the rows after this."""
    after_lapse: bool = False
    proof: Proof = Proof()
    overdue: int = 0
    repeats: int = 0
    heard_at: datetime | None = None
    """When the latest outcome came."""
    heard_seq: int = 0
    """The last row that has one."""

    @property
    def lapses_at(self) -> datetime | None:
        return self.heard_at + LAPSE if self.proof.proven and self.heard_at else None


class SeriesPolicyState(BaseModel):
    """All that routing needs, in one row."""

    basis: str = ""
    """The `proof_basis` of the rules that `bins` were worked out under."""
    bins: list[BinProofState] = []
    announced: list[tuple[float, float]] = []
    """The edges of the bins whose last alert was `auto_earned`."""
    fit: Fit | None = None


class Backlog(BaseModel):
    """The rest of a sweep over a series' checkpoints that ran out of time."""

    cursor: int
    spans: list[Span]
    """Still to be read again. Those before the cursor wait for the next sweep, so that none is starved."""


@dataclass(slots=True)
class SeriesProgress:
    series_id: int
    standing: SeriesPolicyState = field(default_factory=SeriesPolicyState)
    backlog: Backlog | None = None
    wake_at: datetime | None = None
    """When a proof lapses, or a refit that was put off is owed."""
    due_at: datetime | None = None
    """When its first pending row falls due, as stored before this update."""


@dataclass(frozen=True, slots=True)
class Restart:
    series_id: int
    spec: str | None
    bin: int | None
    """With `spec`, `None` for every bin."""
    after_seq: int
    reason: Literal["admin", "lapse"]
    token_name: str | None
    restarted_at: datetime
