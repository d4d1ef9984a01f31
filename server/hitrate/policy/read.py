"""Reading the policy: its rules, and where each bin stands."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from datetime import datetime

from hitrate.domain.access import Caller
from hitrate.domain.rows import Series
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import read_current
from hitrate.policy.hints import HINT_ROWS, spot_check_hint
from hitrate.policy.models import BandPolicy, BinPolicy, PolicyVersion, PolicyView, RestartView, SeriesPolicy
from hitrate.policy.outlook import add_outlooks
from hitrate.policy.queries.proof_rows import latest_reported
from hitrate.policy.queries.versions import read_restarts
from hitrate.policy.route import read_routers
from hitrate.policy.rules import Policy, PolicyQuery
from hitrate.policy.state import Proof
from hitrate.policy.stats.router import Router
from hitrate.policy.stats.sequential_test import prover_for
from hitrate.policy.stored_rules import get_stored_policy
from hitrate.store.database import Transaction
from hitrate.store.series import list_series
from hitrate.store.specs import read_specs

_RESTARTS_SHOWN = 100


def get_policy(ledger: Ledger, caller: Caller, query: PolicyQuery) -> PolicyView:
    """Returns the rules in force, the proof and action of every bin, and the latest restarts."""
    caller.require("read")
    with read_current(ledger, caller.project, "policy") as tx:
        series = sorted_series(tx, caller.project, query)
        policy, routers, _ = read_routers(tx, caller.project, series, read_specs(tx, caller.project), ledger.clock())
        restarts = read_restarts(tx, series.keys(), _RESTARTS_SHOWN)
        bands = {key: _band_views(router) for key, router in routers.items()}
        views = {key: _series_view(series[key], routers[key], bands[key]) for key in series}
        add_outlooks(tx, routers, views, bands, ledger.clock())
        for view in views.values():
            if view.scale == "none":
                # Decisions with no score all fall in the top bin, and in each of its upper parts.
                view.bins = view.bins[-1:]
                view.bands = [band for band in view.bands if band.lo == view.bins[0].lo]
        for key, router in routers.items():
            if router.policy_state.announced or router.policy_state.open_losses:
                views[key].hint = spot_check_hint(latest_reported(tx, key, HINT_ROWS), router.rules, ledger.clock())
    return PolicyView(
        **dict(version_view(policy, query.category)),
        category=query.category,
        series=list(views.values()),
        restarts=[
            RestartView.model_validate(series[restart.series_id]._asdict() | asdict(restart)) for restart in restarts
        ],
    )


def get_version(ledger: Ledger, caller: Caller, version: int) -> PolicyVersion:
    """Returns the rules that routed the decisions with this `policy_version`."""
    return version_view(get_stored_policy(ledger, caller, version), None)


def sorted_series(tx: Transaction, project: str, query: PolicyQuery) -> dict[int, Series]:
    """Returns the series that the query selects, by id, in the order of their names."""
    series = list_series(tx, project, query.category, query.judge)
    return dict(sorted(series.items(), key=lambda item: [part or "" for part in item[1]]))


def version_view(policy: Policy, category: str | None) -> PolicyVersion:
    return PolicyVersion(
        **dict(policy.rules(category)),
        version=policy.version,
        changed_at=policy.created_at,
        changed_by=policy.token_name,
        categories={name: policy.rules(name) for name in sorted(policy.category_rules)},
    )


def series_outlook(tx: Transaction, series_id: int, series: Series, router: Router, now: datetime) -> SeriesPolicy:
    """Returns where one series' bins stand, with their forecasts."""
    bands = _band_views(router)
    view = _series_view(series, router, bands)
    add_outlooks(tx, {series_id: router}, {series_id: view}, {series_id: bands}, now)
    return view


def _band_views(router: Router) -> dict[int, BinPolicy]:
    """Returns the spec's bins, and the further bands that have read a decision, by their place."""
    views = {index: _bin_view(router, index) for index in range(router.bins)}
    for place, band in enumerate(router.bands.all):
        if place >= router.bins and router.bin(place).proof != Proof():
            choice = None if band.choice_key is None else router.rules.choice_names[band.choice_key]
            views[place] = BandPolicy(**dict(_bin_view(router, place)), choice=choice, max_error=band.max_error)
    return views


def _series_view(series: Series, router: Router, bands: Mapping[int, BinPolicy]) -> SeriesPolicy:
    return SeriesPolicy(
        **series._asdict(),
        spec=router.spec.name,
        max_error=router.rules.max_error,
        outcomes=router.outcomes,
        calibrator=router.fit,
        bins=[bands[index] for index in range(router.bins)],
        bands=[band for band in bands.values() if isinstance(band, BandPolicy)],
        guarded=router.policy_state.guarded,
        choices_held_back=len(router.policy_state.held_choices),
    )


def _bin_view(router: Router, place: int) -> BinPolicy:
    band, bin_state, proof = router.bands.all[place], router.bin(place), router.proof(place)
    route, threshold = router.route_bin(place), router.threshold(place)
    log_e_value = prover_for(band.max_error).log_e_value(proof.hits, proof.misses + proof.pending, proof.starts)
    return BinPolicy(
        lo=band.lo,
        hi=band.hi,
        action=route.action,
        why=route.why,
        calibrated=route.calibrated,
        state=router.state(place),
        proven=proof.proven,
        pinned=router.rules.pinned(router.spec.edges[band.bin], router.judge),
        counted=proof.hits + proof.misses,
        misses=proof.misses,
        pending=proof.pending,
        e_value=math.exp(log_e_value),
        threshold=threshold,
        progress=1.0 if proof.proven else min(max(log_e_value / math.log(threshold), 0.0), 1.0),
        outcomes_to_go=router.outcomes_to_go(place) if proof.proven or router.could_automate(place) else None,
        overdue=bin_state.overdue,
        waiting_on=proof.waiting_on,
        lapses_at=bin_state.lapses_at if proof.proven else None,
    )
