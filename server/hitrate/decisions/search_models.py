"""Browsing decisions, a bounded window of the ledger at a time."""

from datetime import datetime
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, ValidationError

from hitrate.domain import limits
from hitrate.domain.errors import Invalid
from hitrate.domain.fields import Name, Reply, Request, Time
from hitrate.domain.filters import DecisionFilter
from hitrate.domain.rows import Action, Outcome, Scale, Source
from hitrate.domain.specs import DECILES

EXCERPT_CHARACTERS = 160
_Seq = Annotated[int, Field(ge=0, lt=2**63)]


class BrowseQuery(DecisionFilter):
    find: Name | None = None
    """A ref or a job_id."""
    scale: Scale | None = None
    signal: Name | None = None
    """With `scale`, the filters name one series, so a judge, a signal or a version left out must be absent."""
    version: Name | None = None
    spec: Name = DECILES.name
    bin: Annotated[int, Field(ge=0, lt=limits.BINS)] | None = None
    """The bin's place in the spec, from 0. As in its table, what the spec excludes is left out unless `exploratory`."""
    exploratory: bool = False
    outcome: Literal[Outcome, "running", "failed"] | None = None
    order: Literal["newest", "misses"] = "newest"
    """`misses`: the misses first, and in each part the highest scores first."""
    limit: Annotated[int, Field(ge=1, le=limits.PAGE_ROWS)] = 50
    cursor: Name | None = None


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
    status: Literal["running", "done", "failed", "taught"]
    source: Source
    scale: Scale | None
    score: float | None
    confidence: float | None
    action: Action
    outcome: Outcome
    choice: str | None
    """Its label where it has one. This and the task are cut a character past EXCERPT_CHARACTERS."""
    task: str | None


class Names(Reply):
    """What a project's filters can be set to."""

    categories: list[str]
    judges: list[str]
    specs: list[str]


class SearchPage(Reply):
    lines: list[DecisionSummary]
    next_cursor: str | None
    """Only `None` means the end: a short page may have stopped searching."""
    in_windows: bool
    """Whether there were too many decisions to put in order at once."""
    edges: tuple[float, float] | None
    """Of the bin that was asked for."""
