"""The figures of the dashboard's page for one judge in one category."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from datetime import datetime
from typing import NamedTuple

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
from hitrate.reports.figures_scope import visible_part, visible_policy
from hitrate.reports.models.actions import Conduct
from hitrate.reports.models.judge_page import BinLine, JudgePage, JudgePageQuery, Measured, Outlook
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


class _Measurement(NamedTuple):
    figures: Measured
    latest_after: Moment | None
    """Only decisions made after this moment were read. `None` if all were."""
    after_seq: int
    """The spec counts only the decisions after this seq."""


def judge_page(ledger: Ledger, caller: Caller, query: JudgePageQuery) -> JudgePage:
    """Gather the page's figures. The tallies give the judge's table, and the rows give the rest."""
    caller.require("read", "figures")
    project = caller.project
    with report_slot() if _reads_all(query) else nullcontext(), read_current(ledger, project) as tx:
        now = ledger.clock()
        specs, in_category = read_specs(tx, project), list_series(tx, project, query.category)
        series_id, series = _find(in_category, query.judge, query.version, query.scale, query.signal)
        measured = _measure(tx, caller, series_id, series, query, now)
        beside = None
        if query.beside is not None:
            other_id, other = _find(in_category, query.beside, series.version, series.scale, series.signal)
            beside = _measure(tx, caller, other_id, other, query, now).figures
        routers = read_routers(tx, project, {series_id: series}, specs, now)
        hours = count_hours(tx, series_id, measured.after_seq, query.since, query.until, measured.latest_after)
        actions = count_actions(tx, [series_id], query.since, query.until, measured.latest_after).get(series_id)
    policy = visible_policy(caller, series_view(series, routers.by_series[series_id]))
    return JudgePage(
        **dict(measured.figures),
        series=series,
        lines=list(_lines(measured.figures.table, policy, query.spec)),
        policy=policy,
        timeline=timeline_of(hours),
        actions=Conduct(**action_figures(actions)) if actions else None,
        beside=beside,
        other_judges=sorted(
            {other.judge for other in in_category.values() if other.judge and other.judge != series.judge}
        ),
        specs=list(specs),
    )


def _reads_all(query: JudgePageQuery) -> bool:
    return query.every_row or query.since is not None or query.until is not None


def _find(
    candidates: Mapping[int, Series], judge: str | None, version: str | None, scale: str | None, signal: str | None
) -> tuple[int, Series]:
    """Find the judge's series that is most like the version, scale and signal, and return it after its id."""
    matches = [(series_id, series) for series_id, series in candidates.items() if series.judge == judge]
    if not matches:
        whose = "that name no judge" if judge is None else f"by the judge {judge!r}"
        raise NotFound(f"That category has no decisions {whose}. The overview lists those that there are.")
    return min(
        matches,
        key=lambda item: (item[1].version != version, item[1].scale != scale, item[1].signal != signal, item[0]),
    )


def _measure(
    tx: Transaction, caller: Caller, series_id: int, series: Series, query: JudgePageQuery, now: datetime
) -> _Measurement:
    """Work out one series' figures, and note which of its decisions they cover."""
    # Imported here so that a server whose judges nobody looks at never loads NumPy.
    from hitrate.reports.calibration_rows import complete_tables
    from hitrate.reports.queries.scores import Scan, sorted_by_weight
    from hitrate.reports.stats.ranking import coverage_at

    wanted = BinQuery(
        **query.model_dump(include=set(BinQuery.model_fields)) | {"judge": series.judge, "version": series.version}
    )
    key = table_key(series, (), wanted)
    counted = count_tables(tx, caller.project, wanted, now)
    # A span of time with no decisions has a table too: an empty one.
    nothing = Grouped([Tally()] * len(counted.spec.bins))
    whole = counted.tables.get(key) or build_table(key, nothing, counted.spec, wanted)
    tables = {key: assess(whole, counted.tallies.get(key, []))}

    after_seq = 0 if query.exploratory else counted.spec.after_seq
    # Where the spec counts few enough, all are read, however many it excludes.
    few = whole.decisions <= LATEST
    latest_after = None if few or _reads_all(query) else moment_before_latest(tx, [series_id], LATEST)
    scan = Scan(tx, {series_id: series}, wanted, after_seq, lambda *_: key, latest_after)
    hits, misses = sorted_by_weight(scan.rows[key].scores, "hit"), sorted_by_weight(scan.rows[key].scores, "miss")
    [rows] = (visible_part(caller, table) for table in complete_tables(tables, scan))
    measured = Measured(
        table=tables[key],
        rows=rows.model_copy(update={"n": sum(map(len, (*hits.values(), *misses.values())))}),
        latest=None if latest_after is None else LATEST,
        at_threshold=None if query.threshold is None else coverage_at(hits, misses, query.threshold),
    )
    return _Measurement(measured, latest_after, after_seq)


def _lines(table: Table, policy: SeriesPolicy, spec: str) -> Iterator[BinLine]:
    for index, bin in enumerate(table.bins):
        # The one bin of a table with no score is the policy's top one.
        proof = policy.bins[index - len(table.bins)] if policy.spec == spec else None
        yield BinLine(bin=bin, proof=proof, outlook=_outlook(bin, proof, policy) if proof else "empty")


def _outlook(bin: Bin, proof: BinPolicy, policy: SeriesPolicy) -> Outlook:
    """Say whether a bin is proven, is on its way, or why it cannot be."""
    if proof.proven:
        return "proven"
    if not bin.n + bin.pending + bin.unchecked:
        return "empty"
    if policy.judge is None:
        return "no_judge"
    if proof.calibrated is not None and proof.calibrated < 1 - policy.max_error:
        return "too_low"
    return "too_many_misses" if proof.outcomes_to_go is None else "proving"
