"""The query and the reply of the dashboard's overview."""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from hitrate.decisions.search_models import Unfinished
from hitrate.domain.fields import Name, Reply
from hitrate.domain.filters import PeriodFilter
from hitrate.domain.specs import DECILES
from hitrate.reports.models.calibration import AssessedTable, VerdictKind

TABLES_A_PAGE = 120
TREND_PERIODS = 8
Sort = Literal["name", "n", "hit_rate", "gap", "auroc", "automated", "trend"]


class OverviewQuery(PeriodFilter):
    version: Name | None = None
    verdict: VerdictKind | None = None
    spec: Name = DECILES.name
    exploratory: bool = False
    by: Literal["both", "judge", "category"] = "both"
    """What gets a row of its own."""
    sort: Sort = "hit_rate"
    """Names go from A, gaps from the nearest to 0, and the other figures from the highest."""
    reverse: bool = False
    diagrams: bool = False
    """Show each row's reliability diagram in place of the table."""
    every_row: bool = False
    """Read every decision for the figures that need rows, and not only the latest."""
    page: Annotated[int, Field(ge=1, le=10**6)] = 1


class PeriodCount(NamedTuple):
    """One series' decisions of one weight, in one of the trend's periods."""

    series_id: int
    period: int
    weight: float
    n: int
    hits: int
    live: int
    automated: int


class Trend(Reply):
    hit_rates: dict[int, float]
    """By period, from 0, for the two or more that have outcomes."""
    change: float
    """The hit rate of the later half of those periods, less that of the earlier half."""
    clear: bool
    """Whether the halves' intervals are apart."""


class Workload(Reply):
    """Over every decision of any date, whatever a spec excludes."""

    decisions: int
    pending: int
    """Those that owe an outcome and have none yet."""
    overdue: int


class OverviewTable(Workload):
    table: AssessedTable
    auroc: float | None
    automated: float | None
    """The share of the live decisions that got `auto`."""
    trend: Trend | None
    lost_auto: bool


class Overview(Workload):
    tables: list[OverviewTable]
    verdicts: dict[VerdictKind, int]
    """How many tables have each verdict. This and the totals ignore the filter by verdict."""
    has_outcomes: bool
    """Whether any of the decisions has one, whatever its date."""
    latest: int | None
    """About how many of the latest decisions gave `auroc`, `automated` and `trend`, where that is not all of them."""
    held: int
    unfinished: Unfinished
