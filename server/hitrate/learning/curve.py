"""How a judge's hit rate and automation in a category have grown."""

from hitrate.domain.access import Caller
from hitrate.domain.examples import SIMILARITY
from hitrate.domain.fields import Reply
from hitrate.learning.queries.curve import count_runs
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import read_current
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


def learning_curve(
    ledger: Ledger, caller: Caller, category: str, judge: str | None = None, points: int = 10
) -> list[CurvePoint]:
    """Split a category's decisions into runs of equal length. `judge` is a full name, by default any learned one."""
    caller.require("read")
    with read_current(ledger, caller.project, "rows") as tx:
        series = list_series(tx, caller.project, category, judge=judge)
        runs = count_runs(tx, [key for key, each in series.items() if judge or each.signal == SIMILARITY], points)
    curve: list[CurvePoint] = []
    for run in runs:
        curve.append(
            CurvePoint(
                through=run.decisions + (curve[-1].through if curve else 0),
                decisions=run.decisions,
                automated=run.automated,
                outcomes=run.outcomes,
                hit_rate=(run.weighted_hits or 0) / run.weighted_graded if run.weighted_graded else None,
            )
        )
    return curve
