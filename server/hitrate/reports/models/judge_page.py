"""The query and the figures of the dashboard's page for one judge in one category."""

from typing import Annotated, Literal

from pydantic import Field

from hitrate.decisions.search_models import Unfinished
from hitrate.domain import limits
from hitrate.domain.bins import Bin, Table
from hitrate.domain.fields import Name, Reply, Request, Text, Time
from hitrate.domain.rows import Scale, Series
from hitrate.domain.specs import DECILES
from hitrate.grades.models import GraderRecord
from hitrate.learning.curve import CurvePoint
from hitrate.policy.models import BinPolicy, SeriesPolicy
from hitrate.reports.models.actions import Conduct
from hitrate.reports.models.calibration import AssessedTable, CoveragePoint, ReportTable
from hitrate.reports.models.timeline import Timeline

Outlook = Literal["empty", "proven", "proving", "too_low", "too_many_misses", "no_judge"]
Guard = Literal["held_back", "always_reviewed", "needs_record", "cleared"]


class JudgePageQuery(Request):
    category: Name
    judge: Name | None = None
    """Without it, the decisions that name no judge."""
    version: Name | None = None
    scale: Scale | None = None
    signal: Name | None = None
    """With `scale`, needed only where the judge has several kinds of score."""
    spec: Name = DECILES.name
    exploratory: bool = False
    since: Time | None = None
    until: Time | None = None
    beside: Annotated[Text, Field(max_length=4 * limits.NAME_CHARACTERS)] | None = None
    """Another series of the category, to compare with: its `series_name`, or its judge if that has no other."""
    threshold: Annotated[float, Field(ge=0, le=1)] | None = None
    every_row: bool = False
    """Read every decision for the figures that need rows, and not only the latest."""


class Measured(Reply):
    table: AssessedTable
    """The figures from the tallies, which cover every decision."""
    rows: ReportTable
    """The figures from the rows, which cover every decision unless `latest` is set."""
    latest: int | None
    """How many of the latest decisions were read, where that is not all of them."""
    at_threshold: CoveragePoint | None
    lost_bins: list[int]
    """Places in the policy's spec."""


class BinLine(Reply):
    bin: Bin
    proof: BinPolicy | None
    """`None` where the table's bins are not the ones that the policy proves."""
    outlook: Outlook


class ChoiceLine(Reply):
    table: Table
    guard: Guard | None
    """`None` where nothing about this choice decides whether it gets `auto`."""


class JudgePage(Measured):
    series: Series
    name: str
    siblings: dict[str, Series]
    """Each of the judge's series in the category, by name."""
    lines: list[BinLine]
    policy: SeriesPolicy
    timeline: Timeline
    actions: Conduct | None
    """`None` where no decision got `auto` or had an action reported."""
    beside: Measured | None
    beside_name: str | None
    beside_candidates: list[str]
    """The series that the query's `beside` could mean, where there are several."""
    others: list[str]
    """The names of the category's other series."""
    choices: list[ChoiceLine]
    """Those that are held back, then the commonest. Empty, as `graders` is, where only the latest rows were read."""
    graders: list[GraderRecord]
    learning: list[CurvePoint]
    unfinished: Unfinished
    """Of the category."""
    specs: list[str]
