"""The overview: a row of figures for each judge, category or both."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from datetime import datetime

from hitrate.decisions.queries.search import count_unfinished
from hitrate.domain import limits
from hitrate.domain.access import Caller
from hitrate.domain.bins import BinQuery
from hitrate.domain.filters import Moment
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import read_current
from hitrate.policy.route import Routers, read_routers
from hitrate.reports.bins import Counted, count_tables
from hitrate.reports.calibration import assess_counted, report_slot
from hitrate.reports.lost_auto import lost_bins
from hitrate.reports.models.calibration import THIN_BELOW
from hitrate.reports.models.overview import Overview, OverviewQuery, OverviewTable, PeriodCount, Sort, Workload
from hitrate.reports.queries.pending import count_own_pending
from hitrate.reports.queries.trends import count_periods
from hitrate.reports.stats.bin_tables import TableKey
from hitrate.reports.stats.trend import trend_of
from hitrate.store.database import Transaction
from hitrate.store.items import has_members_or_shadows
from hitrate.store.outcomes import count_held
from hitrate.store.time_order import start_of_latest

LATEST = 100_000
"""The most decisions that are read, unless the query asks for every row or for a span of time."""
_SPLITS = {"both": "category,judge,version", "judge": "judge,version", "category": "category"}


def overview(ledger: Ledger, caller: Caller, query: OverviewQuery) -> Overview:
    """Return the rows in the query's order, with the project's totals."""
    caller.require("read", "figures")
    project, now = caller.project, ledger.clock()
    wanted = BinQuery(**query.model_dump(mode="json", include=set(BinQuery.model_fields)) | {"by": _SPLITS[query.by]})
    reads_all = query.every_row or query.since is not None or query.until is not None
    with report_slot() if reads_all else nullcontext(), read_current(ledger, project) as tx:
        counted = count_tables(tx, project, wanted, now)
        routers = read_routers(tx, project, counted.series, counted.specs, now)
        few = sum(tally.decisions for tally in routers.tallies.values()) <= LATEST
        after = None if few or reads_all else start_of_latest(tx, counted.series.keys(), LATEST)
        after_seq = 0 if query.exploratory else counted.spec.after_seq
        periods: dict[TableKey, list[PeriodCount]] = defaultdict(list)
        for count in count_periods(tx, counted.series.keys(), wanted, after_seq, after):
            periods[counted.key_of(count.series_id, ())].append(count)
        aurocs = _aurocs(tx, counted, after_seq, after)
        held, unfinished = count_held(tx, project), count_unfinished(tx, project, query)
        loads = _loads(counted, routers)
        totals = _workload(sum(loads.values(), Counter()))
        if has_members_or_shadows(tx, counted.series.keys()):
            totals["pending"], totals["overdue"] = count_own_pending(tx, _series_by_due(routers, now))
    tables = assess_counted(counted)
    lost = {counted.key_of(series_id, ()) for series_id, router in routers.by_series.items() if lost_bins(router)}
    rows = [
        OverviewTable(
            **_workload(loads[key]),
            table=table,
            auroc=aurocs.get(key),
            automated=_share_automated(periods[key]),
            trend=trend_of(periods[key]),
            lost_auto=key in lost,
        )
        for key, table in tables.items()
        if query.verdict in (None, table.verdict.kind)
    ]
    return Overview(
        **totals,
        tables=_in_order(rows, query.sort, reverse=query.reverse),
        verdicts=Counter(table.verdict.kind for table in tables.values()),
        has_outcomes=any(tally.n for tally in routers.tallies.values()),
        latest=None if after is None else LATEST,
        held=held,
        unfinished=unfinished,
    )


def _aurocs(tx: Transaction, counted: Counted, after_seq: int, after: Moment | None) -> dict[TableKey, float]:
    """Return the AUROC of each table that has one, or none if there are more tables than a report may have."""
    if not any(table.n for table in counted.tables.values()) or len(counted.tables) > limits.TABLES:
        return {}
    # Imported here so that a server whose dashboard nobody looks at never loads NumPy.
    from hitrate.reports.queries.scores import Scan, sorted_by_weight
    from hitrate.reports.stats.ranking import rank_scores

    scored = {series_id: series for series_id, series in counted.series.items() if series.scale != "none"}
    scan = Scan(tx, scored, counted.query, after_seq, counted.key_of, after, with_labels=False)
    return {
        key: ranking.auroc
        for key, rows in scan.rows.items()
        if (ranking := rank_scores(sorted_by_weight(rows.scores, "hit"), sorted_by_weight(rows.scores, "miss")))
    }


def _share_automated(counts: list[PeriodCount]) -> float | None:
    live = sum(count.live for count in counts)
    return sum(count.automated for count in counts) / live if live else None


def _loads(counted: Counted, routers: Routers) -> dict[TableKey, Counter[str]]:
    loads: dict[TableKey, Counter[str]] = defaultdict(Counter)
    for cell, tally in routers.tallies.items():
        loads[counted.key_of(cell.series_id, ())].update(decisions=tally.decisions, pending=tally.pending)
    for series_id, router in routers.by_series.items():
        overdue = sum(router.bin(index).overdue for index in range(router.bins))
        loads[counted.key_of(series_id, ())].update(overdue=overdue)
    return loads


def _series_by_due(routers: Routers, now: datetime) -> dict[datetime, list[int]]:
    by_due = defaultdict(list)
    for series_id, router in routers.by_series.items():
        by_due[now - router.rules.outcome_due].append(series_id)
    return by_due


def _workload(load: Mapping[str, int]) -> dict[str, int]:
    return {name: load[name] for name in Workload.model_fields}


def _in_order(by_name: Iterable[OverviewTable], sort: Sort, *, reverse: bool) -> list[OverviewTable]:
    """Sort the rows. In either direction, a rate from thin evidence follows the others, and a missing one is last."""
    sign = 1 if reverse else -1
    if sort == "name":
        return list(by_name)[::-sign]

    def place(row: OverviewTable) -> tuple[bool, bool, float]:
        table = row.table
        value = {
            "n": table.n,
            "hit_rate": table.hit_rate,
            "gap": None if table.gap is None else -abs(table.gap),
            "auroc": row.auroc,
            "automated": row.automated,
            "trend": row.trend.change if row.trend else None,
        }[sort]
        return value is None, table.n < THIN_BELOW and sort not in ("n", "automated"), sign * (value or 0)

    return sorted(by_name, key=place)
