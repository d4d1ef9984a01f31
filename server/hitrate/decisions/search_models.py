"""Browsing decisions, a bounded window of the ledger at a time."""

from datetime import datetime
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, ValidationError

from hitrate.domain import limits
from hitrate.domain.answers import HeldOutcome
from hitrate.domain.errors import Invalid
from hitrate.domain.fields import Name, Reply, Request, Time
from hitrate.domain.filters import PeriodFilter
from hitrate.domain.rows import HISTORICAL_SOURCES, Action, Outcome, Role, Scale, Source
from hitrate.domain.specs import DECILES

EXCERPT_CHARACTERS = 160
ShownAction = Literal[Action, "historical"]
"""An imported or replayed decision was never routed, so it shows `historical` in place of an action."""
_Seq = Annotated[int, Field(ge=0, lt=2**63)]


class BrowseQuery(PeriodFilter):
    action: ShownAction | None = None
    trace: Name | None = None
    spot_check: bool = False
    """Only spot checks."""
    find: Name | None = None
    """A ref or a job_id, or a part of one. Spaces and letter case do not count."""
    partial: bool = False
    """Also list the refs that contain `find`, where one is exactly that."""
    scale: Scale | None = None
    signal: Name | None = None
    """With `scale`, the filters name one series, so a judge, a signal or a version left out must be absent."""
    version: Name | None = None
    spec: Name = DECILES.name
    bin: Annotated[int, Field(ge=0, lt=limits.BINS)] | None = None
    """The bin's place in the spec, from 0. As in its table, what the spec excludes is left out unless `exploratory`."""
    exploratory: bool = False
    outcome: Literal[Outcome, "running", "failed", "taught"] | None = None
    order: Literal["newest", "misses"] = "newest"
    """`misses`: the misses first, and in each part the highest scores first."""
    limit: Annotated[int, Field(ge=1, le=limits.PAGE_ROWS)] = 50
    cursor: Name | None = None


def shown_action(status: str, source: Source, action: Action) -> ShownAction | None:
    """Return what every page and download shows as a decision's action."""
    if status in ("running", "taught"):
        return None
    return "historical" if source in HISTORICAL_SOURCES else action


class SortKey(NamedTuple):
    """A row's place in the order. Both orders descend."""

    miss: int
    score: float
    decided_at: datetime
    seq: int


class Cursor(Request):
    top: tuple[Time, _Seq] | None = None
    """The latest moment of the window. `None` in the first."""
    after: tuple[Literal[0, 1], Annotated[float, Field(ge=-1, le=1)], Time, _Seq] | None = None
    """The `SortKey` of the last row shown."""

    def __str__(self) -> str:
        return self.model_dump_json(exclude_none=True)

    @classmethod
    def read(cls, text: str) -> Self:
        try:
            return cls.model_validate_json(text)
        except ValidationError:
            raise Invalid("cursor must come from the link to a next page.") from None


class DecisionSummary(Reply):
    """A decision, short enough for a list."""

    job_id: str
    ref: str | None
    decided_at: datetime
    category: str
    judge: str | None
    version: str | None
    signal: str | None
    status: Literal["running", "done", "failed", "taught"]
    source: Source
    scale: Scale | None
    score: float | None
    confidence: float | None
    action: ShownAction | None
    """`None` for a decision that is running, or was taught."""
    spot_check: bool
    role: Role | None
    """Set where the row is a cascade member's or a shadow's answer that the caller did not get."""
    outcome: Outcome | None
    """`None` unless the status is `done`."""
    choice: str | None
    """Its label where it has one. This and the task are cut a character past EXCERPT_CHARACTERS."""
    task: str | None


class Names(Reply):
    """What a project's filters can be set to."""

    categories: list[str]
    judges: list[str]
    versions: list[str]
    specs: list[str]


class Unfinished(Reply):
    """Decisions that have no verdict, and so no judge and no table."""

    running: int = 0
    failed: int = 0


class HeldMatches(Reply):
    total: int
    held: list[HeldOutcome]
    """The oldest few."""


class SearchPage(Reply):
    lines: list[DecisionSummary]
    totals: dict[str, int]
    """How many match, by outcome or by a status other than `done`. With `in_windows`, in the latest window alone."""
    exact: bool
    """Whether `find` is a whole ref or job_id, so that those which only contain it are left out."""
    next_cursor: str | None
    """Only `None` means the end: a short page may have stopped searching."""
    in_windows: bool
    """Whether there were too many decisions to put in order at once."""
    edges: tuple[float, float] | None
    """Of the bin that was asked for."""
