"""The query and the reply of the dashboard's overview."""

from typing import Annotated

from pydantic import Field

from hitrate.domain.fields import Name, Reply
from hitrate.domain.filters import JudgeFilter
from hitrate.domain.specs import DECILES
from hitrate.reports.models.calibration import AssessedTable, VerdictKind

TABLES_A_PAGE = 120


class OverviewQuery(JudgeFilter):
    version: Name | None = None
    verdict: VerdictKind | None = None
    spec: Name = DECILES.name
    exploratory: bool = False
    page: Annotated[int, Field(ge=1, le=10**6)] = 1


class Workload(Reply):
    """Over every decision, whatever a spec excludes."""

    decisions: int
    pending: int
    overdue: int
    automated: float | None
    """The share of the decisions that lie in bins whose action is now `auto`."""


class OverviewTable(Workload):
    table: AssessedTable


class Overview(Workload):
    tables: list[OverviewTable]
    verdicts: dict[VerdictKind, int]
    """How many tables have each verdict. This and the totals ignore the filter by verdict."""
    held: int
