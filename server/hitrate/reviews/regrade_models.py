"""Regrades: second opinions on settled decisions, and how often they disagree with the first."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import Field

from hitrate.domain import limits
from hitrate.domain.fields import Flag, Reply, Text, Time
from hitrate.domain.filters import JudgeFilter
from hitrate.domain.requests import Keyed
from hitrate.domain.rows import Result


@dataclass(slots=True)
class Regrade:
    """A row of the `regrades` table, whose fields store/tables/regrades.py explains."""

    seq: int
    project: str
    drawn_at: datetime | None
    first_result: Result
    first_by: str
    first_at: datetime
    result: Result | None = None
    best_index: int | None = None
    token_name: str | None = None
    received_at: datetime | None = None


class DrawRequest(JudgeFilter):
    """A random sample of the hits and misses that have not been drawn or regraded."""

    count: Annotated[int, Field(ge=1, le=limits.PAGE_ROWS)] = 20
    """How many decisions to draw."""
    since: Time | None = None
    """Only decisions whose outcome came at or after this time."""


class RegradeRequest(Keyed):
    """A second opinion, as one of correct, best and void. It never changes the outcome."""

    correct: Flag | None = None
    """Whether the choice was right as proposed, before anyone mended it."""
    best: Text | None = None
    """The right answer: an option's id, text or letter."""
    void: Flag | None = None
    """True when the second reviewer cannot tell."""


class RegradeView(Reply):
    job_id: str
    ref: str | None
    category: str
    judge: str | None
    drawn: bool
    """False where someone chose the decision."""
    first_result: Result
    """The outcome as it stood when it was drawn or regraded."""
    first_by: str
    result: Result
    token_name: str
    received_at: datetime


class RegradeQuery(JudgeFilter):
    by: Literal["week", "month"] = "week"
    """The length of a period: week or month."""


class Disagreement(Reply):
    n: int
    """Drawn decisions that both reviewers called a hit or a miss."""
    too_lenient: int
    """A hit at first, and a miss on the second look."""
    too_strict: int
    """A miss at first, and a hit on the second look."""
    rate: float | None
    ci_low: float | None
    ci_high: float | None


class PeriodDisagreement(Disagreement):
    start: date
    """The first day of the week or month in which the first outcomes were given."""


class GraderDisagreement(Disagreement):
    first_by: str
    """The name of the token that gave the first outcomes."""


class Regrades(Disagreement):
    """Only drawn decisions count, since chosen ones are no sample."""

    waiting: int
    """Drawn, and not yet regraded."""
    void: int
    chosen: int
    periods: list[PeriodDisagreement]
    graders: list[GraderDisagreement]
    disagreements: list[RegradeView]
    """The latest, drawn or chosen, newest first."""
