"""One judge in one category. The tallies give its table, and the rows give the rest."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext

from hitrate.domain.access import Caller
from hitrate.domain.bins import Bin, BinQuery, Table
from hitrate.domain.errors import NotFound
from hitrate.domain.filters import Moment
from hitrate.domain.rows import Series
from hitrate.domain.tallies import Tally
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import read_current
from hitrate.policy.models import BinPolicy, SeriesPolicy
from hitrate.policy.read import series_view
from hitrate.policy.route import read_routers
from hitrate.reports.actions import action_figures
from hitrate.reports.bins import count_tables
from hitrate.reports.calibration import report_slot
from hitrate.reports.models.actions import Conduct
from hitrate.reports.models.judge_page import BinLine, Measured, Outlook, Profile, ProfileQuery
from hitrate.reports.queries.actions import count_actions
from hitrate.reports.queries.timeline import count_hours
from hitrate.reports.stats.bin_tables import Grouped, build_table, table_key
from hitrate.reports.stats.timeline import timeline_of
from hitrate.reports.stats.verdict import assess
from hitrate.store.database import Transaction
from hitrate.store.series import list_series
from hitrate.store.specs import read_specs
from hitrate.store.time_order import moment_before_latest

LATEST = 100_000
"""How many of a judge's decisions are read, unless the query asks for every row or for a span of time."""


def profile(ledger: Ledger, caller: Caller, query: ProfileQuery) -> Profile:
    caller.require("read")
    project = caller.project
    with report_slot() if _reads_all(query) else nullcontext(), read_current(ledger, project) as tx:
        specs, in_category = read_specs(tx, project), list_series(tx, project, query.category)
        series_id, series = _find(in_category, query.judge, query.scale, query.signal)
        own, cut, after_seq = _measure(tx, project, series_id, series, query)
        beside = None
        if query.beside is not None:
            beside, _, _ = _measure(tx, project, *_find(in_category, query.beside, series.scale, series.signal), query)
        routers = read_routers(tx, project, {series_id: series}, specs, ledger.clock())
        hours = count_hours(tx, series_id, after_seq, query.since, query.until, cut)
        conduct = count_actions(tx, [series_id], query.since, query.until, cut).get(series_id)
    policy = series_view(series, routers.by_series[series_id])
    return Profile(
        **dict(own),
        series=series,
        lines=list(_lines(own.table, policy, query.spec)),
        policy=policy,
        timeline=timeline_of(hours),
        conduct=Conduct(**action_figures(conduct)) if conduct else None,
        beside=beside,
        other_judges=sorted({one.judge for one in in_category.values() if one.judge and one.judge != series.judge}),
        specs=list(specs),
    )


def _reads_all(query: ProfileQuery) -> bool:
    return query.every_row or query.since is not None or query.until is not None


def _find(among: Mapping[int, Series], judge: str | None, scale: str | None, signal: str | None) -> tuple[int, Series]:
    """Of the judge's series, the one that is most like the scale and signal."""
    own = [(series_id, one) for series_id, one in among.items() if one.judge == judge]
    if not own:
        whose = "that name no judge" if judge is None else f"by the judge {judge!r}"
        raise NotFound(f"That category has no decisions {whose}. The overview lists those that there are.")
    return min(own, key=lambda item: (item[1].scale != scale, item[1].signal != signal, item[0]))


def _measure(
    tx: Transaction, project: str, series_id: int, series: Series, query: ProfileQuery
) -> tuple[Measured, Moment | None, int]:
    """Also the moment after which the latest decisions lie, and the seq after which the spec counts them."""
    # Imported here so that a server whose judges nobody looks at never loads NumPy.
    from hitrate.reports.calibration_rows import complete_tables
    from hitrate.reports.queries.scores import Scan
    from hitrate.reports.stats.ranking import coverage_at

    wanted = BinQuery(**query.model_dump(include=set(BinQuery.model_fields)) | {"judge": series.judge})
    key = table_key(series, (), wanted)
    counted = count_tables(tx, project, wanted)
    # A span of time with no decisions has a table too: an empty one.
    nothing = Grouped([Tally()] * len(counted.spec.bins))
    whole = counted.tables.get(key) or build_table(key, nothing, counted.spec, wanted)
    tables = {key: assess(whole, counted.tallies.get(key, []))}

    first = 0 if query.exploratory else counted.spec.after_seq
    # Where the spec counts few enough, all are read, however many it excludes.
    few = whole.n + whole.pending + whole.void <= LATEST
    cut = None if few or _reads_all(query) else moment_before_latest(tx, [series_id], LATEST)
    scan = Scan(tx, {series_id: series}, wanted, first, lambda *_: key, cut)
    hits, misses = scan.rows[key].scores["hit"].sorted(), scan.rows[key].scores["miss"].sorted()
    [rows] = complete_tables(tables, scan)
    measured = Measured(
        table=tables[key],
        rows=rows.model_copy(update={"n": len(hits) + len(misses)}),
        latest=None if cut is None else LATEST,
        at_threshold=None if query.threshold is None else coverage_at(hits, misses, query.threshold),
    )
    return measured, cut, first


def _lines(table: Table, policy: SeriesPolicy, spec: str) -> Iterator[BinLine]:
    for index, one in enumerate(table.bins):
        proof = policy.bins[index] if policy.spec == spec else None
        yield BinLine(bin=one, proof=proof, outlook=_outlook(one, proof, policy) if proof else "empty")


def _outlook(one: Bin, proof: BinPolicy, policy: SeriesPolicy) -> Outlook:
    if proof.proven:
        return "proven"
    if not one.n + one.pending:
        return "empty"
    if policy.judge is None:
        return "no_judge"
    if proof.calibrated is not None and proof.calibrated < 1 - policy.max_error:
        return "too_low"
    return "too_many_misses" if proof.outcomes_to_go is None else "proving"
