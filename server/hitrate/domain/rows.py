"""The ledger's rows as a transaction holds them. Field names are column names.

They are plain mutable dataclasses because a batch makes thousands, and changes some, before it commits.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from hitrate.domain.requests import Taken

Status = Literal["awaited", "running", "done", "failed", "taught"]
"""`awaited` is the placeholder for a ref that has an outcome and no decision yet. Users never see it.

`taught` is an example for the learned judge, which no judge answered.
"""
Source = Literal["decide", "record", "import", "replay", "historical"]
"""`historical` is a `decide` or `record` on an item that was already graded, whose answer could have been read."""
Role = Literal["member", "shadow"]
"""Why a judge was asked whose answer the caller did not get: a cascade went on past it, or it is a challenger."""
Scale = Literal["separation", "confidence", "none"]
UNSCORED = 1.0
"""The `score` of every decision whose scale is `none`, which puts them all in one bin. Users never see it."""
Stance = Literal["direct", "hedged", "abstained", "unknown"]
"""`unknown` is for a language that is not understood: the answer may be any of the other three."""
Action = Literal["auto", "review", "review_elevated", "refuse"]
Result = Literal["hit", "miss", "void"]
Outcome = Literal["pending", "unchecked", "hit", "miss", "void", "abstained"]
"""An abstention is `abstained` whatever is reported of it. Its history holds the reports."""
NO_OUTCOME: tuple[Outcome, ...] = ("pending", "unchecked")
"""What a decision has until a final outcome comes: `pending` if it owes one, and `unchecked` if not."""
HISTORICAL_SOURCES: tuple[Source, ...] = ("import", "replay", "historical")


class Series(NamedTuple):
    """Decisions whose scores are the same measurement. Evidence is never pooled across series."""

    category: str
    judge: str | None
    scale: Scale
    signal: str | None
    version: str | None = None


@dataclass(slots=True)
class Decision:
    """The facts of a decision and its current outcome. The text is in `Details`, which keeps scans narrow."""

    seq: int
    """The order in which the server took decisions. 0 until the batch is written."""
    project: str
    job_id: str
    ref: str | None
    token_name: str
    status: Status
    source: Source
    category: str
    received_at: datetime
    decided_at: datetime
    request_digest: int
    """A digest of what must be the same for a repeated ref to be the same decision."""
    question_digest: int | None = None
    """A digest of the item, or else of the task and the options in any order, so that a question counts once."""
    provable: bool = True
    """Whether a proof may read this row. Imported rows need --as-evidence."""
    trace: str | None = None
    step: int | None = None
    option_count: int | None = None

    series_id: int | None = None
    judge: str | None = None
    scale: Scale | None = None
    signal: str | None = None
    score: float | None = None
    confidence: float | None = None
    separation: float | None = None
    choice: str | None = None
    choice_index: int | None = None
    choice_label: str | None = None
    """The choice as a class for a confusion matrix: its own id, or its text where that is short."""
    action: Action = "review"
    calibrated: float | None = None
    policy_version: int | None = None

    outcome: Outcome = "pending"
    settles_as: Result | None = None
    """What `outcome` becomes at `settles_at`. Set only while that time is to come."""
    settles_at: datetime | None = None
    outcome_at: datetime | None = None
    """When the current outcome was received."""
    best_index: int | None = None
    """The right option, where the outcome gives it away."""
    best_label: str | None = None
    outside_options: bool = False
    entries: int = 0
    """How many outcome entries the history holds."""
    taken: Taken | None = None
    edited: bool = False
    """Whether `edited` was ever reported. A later action does not clear it."""
    answer_digests: str | None = None
    """Where their text is gone, the `answer_digest` of each option's text, or else of the choice, spaced.

    A free-text answer always has its own here.
    """

    version: str | None = None
    """The caller's own name for its prompt or release."""
    choice_key: int | None = None
    """The `key_of_choice` of the chosen option's own id, or else of its text. A letter is no choice."""
    owed: bool = True
    """Whether the decision owes an outcome. The server draws this before any outcome exists."""
    chance: float = 1.0
    """The chance that it had of owing one."""
    draw: float | None = None
    """Its random number, from 0 up to 1, which is below `chance` if it is owed. Imported and older rows have none."""
    spot_check: bool = False
    """Whether it got `review` in place of `auto` because it was drawn."""
    would_auto: bool = False
    """Whether its record earned it `auto`, whether it got that or a spot check."""
    stance: Stance | None = None
    """Set if and only if the decision has a free-text answer, whether or not its text is kept."""
    item: str | None = None
    """The caller's key for the question."""
    item_key: int | None = None
    """The same for all the decisions that may share an outcome: those on an item, or a parent and its own."""
    role: Role | None = None
    parent: str | None = None
    """For a member or a shadow: the job id of the decision that the caller knows, which alone holds the text."""

    @property
    def series(self) -> Series:
        assert self.scale is not None, "only a decision that is done has a series"
        return Series(self.category, self.judge, self.scale, self.signal, self.version)


@dataclass(slots=True)
class Details:
    """The wide half of a decision. An imported row with no text has none."""

    seq: int = 0
    task: str | None = None
    options: list[dict[str, str]] | None = None
    rationale: str | None = None
    metadata: dict[str, Any] | None = None
    probabilities: list[float] | None = None
    judging: dict[str, Any] | None = None
    """A `Judging`."""
    routing: dict[str, Any] | None = None
    """The parts of the answer that explain its action, as they were then: `why`, `evidence` and so on.

    The decisions of a batch may share one, so replace it rather than change it.
    """
    error: dict[str, str] | None = None
    latency_ms: int | None = None
    trace_id: str | None = None
    """The id of the OpenTelemetry trace that made the decision."""
    erased_at: datetime | None = None
    option_list: str | None = None
    """The key under which `options` are stored, if they are many enough to be shared. Only the store sets it."""
    answer: str | None = None
    samples: list[str] | None = None
    groups: list[int] | None = None
    """The group, by meaning, of the answer and then of each sample."""
    entropy: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None


@dataclass(slots=True)
class OutcomeRecord:
    """One report of an outcome. A decision's current outcome is the one that `current_entry` returns."""

    seq: int
    position: int
    token_name: str
    received_at: datetime
    correct: bool | None
    best: str | None
    void: bool
    occurred_at: datetime | None
    settles_at: datetime | None
    note: str | None
    correction: bool
    text_digest: int | None
    """A digest of `best` and `note`, so that a retry is still recognised after they are erased."""
    result: Result | None = None
    """`None` while the entry is held."""
    best_index: int | None = None
    best_label: str | None = None
    outside_options: bool = False
    problem: str | None = None
    """Why a held entry could not join its decision when that came."""
    retracted_at: datetime | None = None
    id: str | None = None
    """The sender's own id for this report, which marks a retry."""
    best_digest: str | None = None
    """The `answer_digest` of `best`, by which it is compared."""
    grade: str | None = None
    """The name of the grade that this entry was worked out from. `None` for an explicit outcome."""
    shared_from: str | None = None
    """The job id of the decision on the same item whose outcome this entry was worked out from."""
    shared_position: int | None = None
    """The position of that outcome in its own history."""


@dataclass(slots=True)
class ActionEntry:
    seq: int
    taken: Taken
    token_name: str
    received_at: datetime


@dataclass(slots=True)
class Job:
    """The lease on a running decision."""

    seq: int
    project: str
    job_id: str
    owner: str
    leased_until: datetime
    attempts: int
    explain: bool
    samples: int | None = None
    """For a job that writes a free-text answer: how many samples it draws."""


@dataclass(slots=True)
class ShadowJob:
    """The lease on a question that a shadow has yet to answer. `seq` and `job_id` are those of the parent."""

    seq: int
    judge: str
    """As hitrate.toml refers to it."""
    project: str
    job_id: str
    owner: str
    leased_until: datetime
    attempts: int
