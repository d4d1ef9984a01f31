"""What the scope `figures` may see of a table: its numbers, and no name that came from a decision's text."""

from hitrate.domain.access import Caller
from hitrate.domain.bins import BinQuery
from hitrate.domain.errors import Forbidden
from hitrate.policy.models import SeriesPolicy
from hitrate.reports.models.calibration import ReportTable

# Any split that is not listed here may name its tables by users' text.
_SPLITS_WITHOUT_TEXT = ("category", "judge", "version", "week", "month", "step")


def require_tables(caller: Caller, query: BinQuery) -> None:
    """Raise `Forbidden` unless the caller may see the tables of this query, and their names."""
    caller.require("read", "figures")
    if not caller.may("read") and not set(query.splits) <= set(_SPLITS_WITHOUT_TEXT):
        raise Forbidden(
            "That split names its tables by users' text, which needs the scope 'read'. "
            f"The scope 'figures' may split by {', '.join(_SPLITS_WITHOUT_TEXT)}."
        )


def visible_part(caller: Caller, table: ReportTable) -> ReportTable:
    """Return the table, without the figures that name choices and answers unless the caller has `read`."""
    return table if caller.may("read") else table.model_copy(update={"confusion": None, "multiclass": None})


def visible_policy(caller: Caller, policy: SeriesPolicy) -> SeriesPolicy:
    """Return a series' policy, without the proofs and curves that name a choice unless the caller has `read`."""
    if caller.may("read"):
        return policy
    bands = [band for band in policy.bands if band.choice is None]
    fit = policy.calibrator and policy.calibrator.model_copy(update={"choice_curves": {}})
    return policy.model_copy(update={"bands": bands, "calibrator": fit})
