"""The query and the figures of the dashboard's page for one judge in one category."""

from datetime import datetime
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from hitrate.domain.bins import Bin, Rates
from hitrate.domain.fields import Name, Reply, Request, Time
from hitrate.domain.rows import Scale, Series
from hitrate.domain.specs import DECILES
from hitrate.policy.models import BinPolicy, SeriesPolicy
from hitrate.reports.models.actions import Conduct
from hitrate.reports.models.calibration import AssessedTable, CoveragePoint, ReportTable

Unit = Literal["hour", "day", "week", "month", "year"]
Outlook = Literal["empty", "proven", "proving", "too_low", "too_many_misses", "no_judge"]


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
    beside: Name | None = None
    """Another judge of the category, to compare with."""
    threshold: Annotated[float, Field(ge=0, le=1)] | None = None
    every_row: bool = False
    """Read every decision for the figures that need rows, and not only the latest."""


class HourCount(NamedTuple):
    start: datetime
    weight: float
    n: int
    hits: int
    pending: int
    unchecked: int
    claimed: int
    """Of the `n`, those that have a confidence."""
    confidence: float
    """The sum of their confidences."""


class Period(Rates):
    start: datetime


class Timeline(Reply):
    """Hit rates by the time of the decision, in UTC. A period with no decision is left out."""

    unit: Unit
    periods: list[Period]


class Measured(Reply):
    table: AssessedTable
    """The figures from the tallies, which cover every decision."""
    rows: ReportTable
    """The figures from the rows, which cover every decision unless `latest` is set."""
    latest: int | None
    """How many of the latest decisions were read, where that is not all of them."""
    at_threshold: CoveragePoint | None


class BinLine(Reply):
    bin: Bin
    proof: BinPolicy | None
    """`None` where the table's bins are not the ones that the policy proves."""
    outlook: Outlook


class JudgePage(Measured):
    series: Series
    lines: list[BinLine]
    policy: SeriesPolicy
    timeline: Timeline
    actions: Conduct | None
    """`None` where no decision got `auto` or had an action reported."""
    beside: Measured | None
    other_judges: list[str]
    specs: list[str]
