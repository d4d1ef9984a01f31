"""The overview, which reads the tallies and no decision."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from hitrate.domain.access import Caller
from hitrate.domain.bins import BinQuery
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import read_current
from hitrate.policy.route import Routers, read_routers
from hitrate.reports.bins import count_tables
from hitrate.reports.calibration import assess_counted
from hitrate.reports.models.overview import Overview, OverviewQuery, OverviewTable
from hitrate.reports.stats.bin_tables import table_key
from hitrate.store.outcomes import count_held
from hitrate.store.specs import read_specs


def overview(ledger: Ledger, caller: Caller, query: OverviewQuery) -> Overview:
    """Return each series' table, verdict and workload, with the project's totals."""
    caller.require("read", "figures")
    wanted = BinQuery(**query.model_dump(include=set(BinQuery.model_fields)))
    with read_current(ledger, caller.project) as tx:
        specs = read_specs(tx, caller.project)
        counted = count_tables(tx, caller.project, wanted, ledger.clock())
        loads = _loads(read_routers(tx, caller.project, counted.series, specs, ledger.clock()))
        held = count_held(tx, caller.project)
    series_ids = {table_key(series, (), wanted): series_id for series_id, series in counted.series.items()}
    tables = assess_counted(counted)
    return Overview(
        **_workload(sum(loads.values(), Counter())),
        tables=[
            OverviewTable(table=table, **_workload(loads[series_ids[key]]))
            for key, table in tables.items()
            if query.verdict in (None, table.verdict.kind)
        ],
        verdicts=Counter(table.verdict.kind for table in tables.values()),
        held=held,
    )


def _loads(routers: Routers) -> dict[int, Counter[str]]:
    loads: dict[int, Counter[str]] = defaultdict(Counter)
    for cell, tally in routers.tallies.items():
        auto = routers.by_series[cell.series_id].route_bin(cell.bin).action == "auto"
        loads[cell.series_id].update(decisions=tally.decisions, pending=tally.pending, auto=tally.decisions * auto)
    for series_id, router in routers.by_series.items():
        loads[series_id].update(overdue=sum(router.bin(index).overdue for index in range(router.bins)))
    return loads


def _workload(load: Mapping[str, int]) -> dict[str, Any]:
    counts = {name: load[name] for name in ("decisions", "pending", "overdue")}
    return counts | {"automated": load["auto"] / load["decisions"] if load["decisions"] else None}
