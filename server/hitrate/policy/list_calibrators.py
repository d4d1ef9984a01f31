"""Showing the calibrators, with how well they do on outcomes that they have not seen."""

from hitrate.domain.access import Caller
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import read_current
from hitrate.policy.models import Calibrators, CalibratorView, curve_points
from hitrate.policy.queries.series_state import read_fits
from hitrate.policy.read import sorted_series
from hitrate.policy.route import read_routers
from hitrate.policy.rules import PolicyQuery
from hitrate.policy.updater.refit import read_sample
from hitrate.store.specs import read_specs


def list_calibrators(ledger: Ledger, caller: Caller, query: PolicyQuery) -> Calibrators:
    """Lists the calibrator of each series that has enough outcomes for one."""
    caller.require("read")
    from hitrate.policy.stats.fit_curve import cross_validate

    views = []
    with read_current(ledger, caller.project, "policy") as tx:
        series_by_id = sorted_series(tx, caller.project, query)
        specs = read_specs(tx, caller.project)
        routers = read_routers(tx, caller.project, series_by_id, specs, ledger.clock(), counted=False).by_series
        for key, series in series_by_id.items():
            if (fit := routers[key].fit) is not None:
                view = CalibratorView(
                    **series._asdict(),
                    current=fit,
                    points=curve_points(fit.curve),
                    quality=cross_validate(read_sample(tx, key), series.scale, routers[key].rules, seed=0),
                    earlier=[old for old in read_fits(tx, key) if old.version < fit.version],
                )
                views.append(view)
    return Calibrators(calibrators=views)
