"""Trying rules out: what they would have automated, and what applying them would change."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from hitrate.domain.access import Caller
from hitrate.domain.rows import Series
from hitrate.domain.specs import DECILES, Spec
from hitrate.domain.tallies import total
from hitrate.ledger.context import Ledger
from hitrate.policy.models import DryRun, OnceApplied, PolicyView, SeriesBacktest
from hitrate.policy.queries.past_rows import past_rows
from hitrate.policy.queries.series_state import read_progress
from hitrate.policy.queries.versions import read_restarts
from hitrate.policy.read import get_policy, version_view
from hitrate.policy.route import read_routers
from hitrate.policy.rule_changes import apply_request
from hitrate.policy.rules import PolicyQuery, PolicyRequest, Rules
from hitrate.policy.state import PastRow
from hitrate.policy.stats.router import Router
from hitrate.policy.updater.proof_sweep import Sweep
from hitrate.policy.updater.step import UpdateStep
from hitrate.store.database import Transaction
from hitrate.store.series import list_series
from hitrate.store.specs import read_specs
from hitrate.store.tallies import read_tallies

DRY_RUN_DECISIONS = 200_000
_ROUTED_AGAIN = 1_000
_REWORK_SECONDS = 10.0
_SERIES_NAMED = 3


def dry_run(ledger: Ledger, caller: Caller, request: PolicyRequest) -> PolicyView:
    """Shows what the proposed rules would have automated, and how they would route the latest decisions now.

    The rules shown are the proposed ones. The bins are shown as they stand under those in force.
    """
    # Imported here so that a server with nothing to calibrate never loads NumPy.
    from hitrate.policy.stats.backtest import backtest, summed

    view = get_policy(ledger, caller, PolicyQuery(category=request.category))
    project, now, results = caller.project, ledger.clock(), []
    with ledger.store.reading() as tx:
        specs, series = read_specs(tx, project), list_series(tx, project, request.category)
        in_force, routers, _ = read_routers(tx, project, series, specs, now)
        policy = apply_request(in_force, request, specs)
        sizes = dict.fromkeys(series, 0)
        for cell, tally in read_tallies(tx, series.keys(), DECILES.name).items():
            sizes[cell.series_id] += tally.decisions
        # The small series go first, and what they leave of their share passes to the large.
        left, seconds = DRY_RUN_DECISIONS, _REWORK_SECONDS
        for place, key in enumerate(sorted(series, key=sizes.__getitem__)):
            rows = past_rows(tx, key, left // (len(series) - place))
            left -= len(rows)
            rules, after, began = policy.rules(series[key].category), None, time.monotonic()
            if rules == routers[key].rules:
                after = routers[key]
            elif seconds > 0:
                after = _router_under(tx, project, key, series[key], rules, specs, now, began + seconds)
                seconds -= time.monotonic() - began
            result = backtest(rows, series[key], rules, specs[rules.spec], now, seed=key)
            applied = _once_applied(rows[-_ROUTED_AGAIN:], routers[key], after)
            results.append(SeriesBacktest(**dict(result), **series[key]._asdict(), once_applied=applied))
    results.sort(key=lambda result: (result.category, result.judge or ""))
    whole = DryRun(
        **dict(summed(results)),
        complete=sum(sizes.values()) <= DRY_RUN_DECISIONS,
        series=results,
        warnings=list(_warnings(results)),
    )
    return view.model_copy(update={**dict(version_view(policy, request.category)), "dry_run": whole})


def _router_under(
    tx: Transaction,
    project: str,
    series_id: int,
    series: Series,
    rules: Rules,
    specs: Mapping[str, Spec],
    now: datetime,
    deadline: float,
) -> Router | None:
    """Does the update that applying the rules would set off, and saves nothing. `None` if time runs out."""
    progress = read_progress(tx, [series_id])[series_id]
    sweep = Sweep(tx, project, series, rules, specs, now, progress, running=())
    sweep.run((), read_restarts(tx, [series_id]), deadline)
    if not sweep.ended:
        return None
    owed = total(tally for cell, tally in read_tallies(tx, [series_id], DECILES.name).items() if cell.weight)
    return UpdateStep(project, now, rows_to_fit=1).calibrate_series(sweep, owed)


def _once_applied(rows: Sequence[PastRow], before: Router, after: Router | None) -> OnceApplied:
    kinds = Counter((past.row.score, past.row.choice_key, past.tie) for past in rows)

    def automated(router: Router) -> Counter[tuple[float, int | None, bool]]:
        return Counter({kind: n for kind, n in kinds.items() if router.route(*kind[:2], tie=kind[2]).action == "auto"})

    old, new = automated(before), None if after is None else automated(after)
    return OnceApplied(
        latest=len(rows),
        auto_before=old.total(),
        auto_after=None if new is None else new.total(),
        losing_auto=None if new is None else (old - new).total(),
    )


def _warnings(results: Sequence[SeriesBacktest]) -> Iterator[str]:
    if losing := [result for result in results if result.once_applied.losing_auto]:
        lost = sum(result.once_applied.losing_auto or 0 for result in losing)
        before = sum(result.once_applied.auto_before for result in losing)
        yield (
            f"Applying these rules will take auto away in {_named(losing)}: "
            f"from {lost:,} of the {before:,} latest decisions that earn it now."
        )
    at_stake = [result for result in results if result.once_applied.auto_before]
    if unknown := [result for result in at_stake if result.once_applied.auto_after is None]:
        yield f"Applying these rules may take auto away in {_named(unknown)}. There was no time to work the proofs out."
    if excluded := sum(result.excluded for result in results):
        yield f"{excluded:,} decisions are from before their spec was declared, so no proof counts them."
    if unearned := [result for result in results if result.automated and result.once_applied.auto_after == 0]:
        imported = " Imported decisions count in a proof only with --as-evidence."
        yield (
            f"Applying these rules will not give auto yet in {_named(unearned)}. It must be earned on new decisions."
            + imported * any(result.historical for result in unearned)
        )


def _named(results: Sequence[SeriesBacktest]) -> str:
    names = [f"{result.category} · {result.judge or 'no judge'}" for result in results]
    more = f" and {len(names) - _SERIES_NAMED:,} more" if names[_SERIES_NAMED:] else ""
    return ", ".join(names[:_SERIES_NAMED]) + more
