"""How a judge's hit rate and automation in a category have grown."""

from collections.abc import Collection

from hitrate.domain.access import Caller
from hitrate.domain.examples import SIMILARITY
from hitrate.domain.fields import Reply
from hitrate.domain.filters import Moment, PeriodFilter
from hitrate.learning.queries.curve import count_runs
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import read_current
from hitrate.store.database import Transaction
from hitrate.store.series import list_series


class CurvePoint(Reply):
    """A run of consecutive decisions."""

    through: int
    """How many decisions had been made by its end."""
    decisions: int
    automated: int
    outcomes: int
    hit_rate: float | None
    """From the owed outcomes, each weighted by one over its chance. `null` if there are none."""
    effective_n: float
    """How many unweighted outcomes would be as sure as those."""


def learning_curve(
    ledger: Ledger, caller: Caller, category: str, judge: str | None = None, points: int = 10
) -> list[CurvePoint]:
    """Split a category's decisions into runs of equal length. `judge` is a full name, by default any learned one."""
    caller.require("read")
    with read_current(ledger, caller.project, "rows") as tx:
        series = list_series(tx, caller.project, category, judge=judge)
        wanted = [key for key, each in series.items() if judge or each.signal == SIMILARITY]
        return read_curve(tx, wanted, points, PeriodFilter())


def read_curve(
    tx: Transaction, series_ids: Collection[int], points: int, period: PeriodFilter, after: Moment | None = None
) -> list[CurvePoint]:
    """Split the series' live decisions, of the period and later than `after`, into runs of equal length."""
    curve: list[CurvePoint] = []
    for run in count_runs(tx, series_ids, points, period, after):
        curve.append(
            CurvePoint(
                through=run.decisions + (curve[-1].through if curve else 0),
                decisions=run.decisions,
                automated=run.automated,
                outcomes=run.outcomes,
                hit_rate=(run.weighted_hits or 0) / run.weighted_graded if run.weighted_graded else None,
                effective_n=(run.weighted_graded or 0) ** 2 / run.squared_weights if run.squared_weights else 0,
            )
        )
    return curve
