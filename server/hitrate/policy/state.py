"""A series' proofs and calibrator, and the rows that they read. The rows and restarts suffice to rebuild them."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from hitrate.domain.rows import Action, Outcome, Result
from hitrate.domain.spans import ENDLESS, Span
from hitrate.policy.calibrator import Fit
from hitrate.policy.rules import LAPSE


class Thinning(NamedTuple):
    """The one chance at which a proof reads its rows: the least among the band's latest."""

    chance: float = 1.0
    rows: int = 0
    """How many rows in a row have had a higher chance."""
    next_chance: float = 1.0
    """The least among those."""


class Detector(NamedTuple):
    """A CUSUM, and what it has read since it was last at 0."""

    level: float = 0.0
    misses: int = 0
    rows: int = 0


class Alarm(NamedTuple):
    """The run of rows that cost a band its proof."""

    misses: int
    rows: int
    owed: bool
    """Whether they were the owed rows, or else all that would get `auto`."""


class Proof(NamedTuple):
    """Where a band's proof stands after some of its rows.

    It is stored as a list, and one from another `PROOF_METHOD` must still be readable until it is worked out again.
    """

    hits: int = 0
    misses: int = 0
    """Hits and misses are counted from the last start of the proof until it is proven."""
    proven: bool = False
    auto_from: float = 0.0
    """The least score that would get `auto` since the last alarm, or 0 before any. The detectors read from there up."""
    unnamed: bool = False
    """Whether its latest row names no choice."""
    waiting_on: str | None = None
    """The job id of the first pending row, while it is unproven."""
    pending: int = 0
    starts: tuple[int, ...] = ()
    """The misses and pending rows before each later starting row."""
    thinning: Thinning = Thinning()
    owed_detector: Detector = Detector()
    reported_detector: Detector = Detector()
    """It reads the rows that owe nothing too, with silence as a hit."""
    rising: tuple[tuple[int, float], ...] = ()
    """The detectors that are above 0 over answered rows alone, by the key of their choice."""
    alarm: Alarm | None = None
    """Set if it last started because of an alarm."""
    records: str = ""
    """Each choice's `Record`, packed."""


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
    choice_key: int | None = None
    owed: bool = True
    chance: float = 1.0
    draw: float | None = None
    would_auto: bool = False
    spot_check: bool = False
    asked_before: int | None = None
    """The seq of the series' last earlier decision on the same question."""


class PastRow(NamedTuple):
    """What a dry run needs to know of a decision."""

    row: ProofRow
    question_digest: int | None
    live: bool
    action: Action
    tie: bool
    received_at: datetime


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
    overdue_spot_checks: int = 0
    turned: bool = False
    """Whether the proof was won or lost in these rows."""
    first_pending: str | None = None


Announced = tuple[float, float] | tuple[float, float, int]
"""A band's edges, and the key of its choice if it has one."""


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
    overdue_spot_checks: int = 0
    repeats: int = 0
    last_owed_at: datetime | None = None
    """When the latest decision that owes an outcome was made."""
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
    further_bands: list[BinProofState] = []
    """The bands that follow the spec's bins in `Bands.all`."""
    reworked: Literal["rules", "upgrade"] | None = None
    """Why the proofs are being worked out again, until the result has been announced."""
    guarded: bool = True
    """False while most of the series' latest choices were new."""
    held_choices: list[int] = []
    """The keys of the choices that `fit.cleared_curve` leaves out for their misses."""
    announced: list[Announced] = []
    """The bands whose last alert was `auto_earned`."""
    open_losses: list[tuple[Announced, str]] = []
    """The bands whose last alert was `auto_lost`, with the key of that alert."""
    lost_choices: dict[int, str] = {}
    """The key of the open `auto_lost` alert of each choice that lost `auto` alone."""
    fit: Fit | None = None

    @property
    def all_bands(self) -> list[BinProofState]:
        return [*self.bins, *self.further_bands]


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
    proven_from: float | None = None
    """The lower edge of the lowest bin that holds a proven band."""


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
    lo: float | None = None
    """Where only an upper part of the bin lapsed, its lower edge."""
    choice_key: int | None = None
    """Where the proof that lapsed was a choice's own, its key."""
