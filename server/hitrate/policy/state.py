"""A series' proofs and calibrator, and the rows that they read. The rows and restarts suffice to rebuild them."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from hitrate.domain.rows import Action, Outcome, Result
from hitrate.domain.spans import ENDLESS, Span
from hitrate.policy.calibrator import Fit
from hitrate.policy.rules import LAPSE


class Proof(NamedTuple):
    """Where a bin's proof stands after some of its rows."""

    hits: int = 0
    misses: int = 0
    """Hits and misses are counted from the last start of the proof until it is proven."""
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
    bins: dict[int, BinCheckpoint] = field(default_factory=dict)


class _Stored(BaseModel):
    """A model that is stored as JSON, in the database and in archives. A field's alias is its stored name."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)


class BinProofState(_Stored):
    """A bin's latest proof, where it begins, and its totals over all checkpoints."""

    epoch: int
    """New whenever the proof is begun afresh, which voids each `BinCheckpoint` stored before."""
    after_seq: int
    """The proof reads the rows after this."""
    after_lapse: bool = False
    proof: Proof = Proof()
    overdue: int = 0
    repeats: int = 0
    last_outcome_at: datetime | None = Field(default=None, alias="heard_at")
    """When the latest outcome came."""
    last_outcome_seq: int = Field(default=0, alias="heard_seq")
    """The last row that has an outcome."""

    @property
    def lapses_at(self) -> datetime | None:
        return self.last_outcome_at + LAPSE if self.proof.proven and self.last_outcome_at else None


class SeriesPolicyState(_Stored):
    """A series' proofs and calibrator, which is all that routing needs of it."""

    rules_key: str = Field(default="", alias="basis")
    """The `proof_rules_key` of the rules that `bins` were worked out under."""
    bins: list[BinProofState] = []
    announced: list[tuple[float, float]] = []
    """The edges of the bins whose last alert was `auto_earned`."""
    fit: Fit | None = None


class Backlog(_Stored):
    """The rest of a sweep over a series' checkpoints that ran out of time."""

    cursor: int
    spans: list[Span]
    """Still to be read again. Those before the cursor wait for the next sweep, so that none is starved."""


@dataclass(slots=True)
class SeriesProgress:
    """A series' policy state, with the work on it that is left or is yet to fall due."""

    series_id: int
    policy_state: SeriesPolicyState = field(default_factory=SeriesPolicyState)
    backlog: Backlog | None = None
    wake_at: datetime | None = None
    """When a proof lapses, or a refit that was put off is due."""
    due_at: datetime | None = None
    """When its first pending row falls due, as stored before this update."""


@dataclass(frozen=True, slots=True)
class Restart:
    """An admin's restart or a lapse, after which a proof reads only the rows after `after_seq`."""

    series_id: int
    spec: str | None
    bin: int | None
    """The bin's place in `spec`. Both are `None` where every bin restarts."""
    after_seq: int
    reason: Literal["admin", "lapse"]
    token_name: str | None
    restarted_at: datetime
