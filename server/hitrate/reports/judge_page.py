"""The figures of the dashboard's page for one judge in one category."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from hitrate.decisions.queries.search import count_unfinished
from hitrate.domain.access import Caller
from hitrate.domain.bins import Bin, BinQuery, Table
from hitrate.domain.filters import Moment
from hitrate.domain.rows import Series
from hitrate.domain.tallies import Tally
from hitrate.grades.compare import compare_graders
from hitrate.learning.curve import read_curve
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import read_current
from hitrate.policy.models import BinPolicy, SeriesPolicy
from hitrate.policy.read import series_outlook
from hitrate.policy.route import read_routers
from hitrate.policy.stats.router import Router
from hitrate.reports.actions import action_figures
from hitrate.reports.bins import count_tables
from hitrate.reports.calibration import report_slot
from hitrate.reports.choice_lines import read_choice_lines
from hitrate.reports.figures_scope import visible_part, visible_policy
from hitrate.reports.lost_auto import lost_bins
from hitrate.reports.models.actions import Conduct
from hitrate.reports.models.judge_page import BinLine, JudgePage, JudgePageQuery, Measured, Outlook
from hitrate.reports.queries.actions import count_actions
from hitrate.reports.queries.timeline import count_hours
from hitrate.reports.series_names import find_named, find_series, short_names
from hitrate.reports.stances import read_stances
from hitrate.reports.stats.bin_tables import Grouped, build_table, table_key
from hitrate.reports.stats.timeline import timeline_of
from hitrate.reports.stats.verdict import assess
from hitrate.store.database import Transaction
from hitrate.store.series import list_series
from hitrate.store.specs import read_specs
from hitrate.store.time_order import moment_before_latest

LATEST = 100_000
"""How many of a judge's decisions are read, unless the query asks for every row or for a span of time."""
_LEARNING_RUNS = 10
_LEAST_TO_LEARN_FROM = 50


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
        names, series_id = short_names(in_category), find_series(in_category, query)
        series = in_category[series_id]
        rivals = [] if query.beside is None else find_named(in_category, query.beside)
        shown = {key: in_category[key] for key in [series_id, *(rivals if len(rivals) == 1 else ())]}
        routers = read_routers(tx, project, shown, specs, now).by_series
        sides = {key: _measure(tx, caller, key, each, routers[key], query, now) for key, each in shown.items()}
        measured, beside = sides[series_id], sides[rivals[0]] if len(rivals) == 1 else None
        router, wanted = routers[series_id], _bin_query(series, query)
        policy = visible_policy(caller, series_outlook(tx, series_id, series, router, now))
        hours = count_hours(tx, series_id, measured.after_seq, query.since, query.until, measured.latest_after)
        actions = count_actions(tx, [series_id], query.since, query.until, measured.latest_after).get(series_id)
        whole = measured.latest_after is None
        choices = read_choice_lines(tx, project, series, router, wanted, now) if whole and caller.may("read") else []
        graders = compare_graders(tx, project, [series_id], wanted) if whole else []
        learning = read_curve(tx, [series_id], _LEARNING_RUNS, wanted, measured.latest_after)
        unfinished = count_unfinished(tx, project, wanted)
    return JudgePage(
        **dict(measured.figures),
        series=series,
        name=names[series_id],
        siblings={names[key]: other for key, other in in_category.items() if other.judge == series.judge},
        lines=list(_lines(measured.figures.table, policy, query.spec)),
        policy=policy,
        timeline=timeline_of(hours),
        actions=Conduct(**action_figures(actions)) if actions else None,
        beside=beside.figures if beside else None,
        beside_name=names[rivals[0]] if beside else None,
        beside_candidates=[] if beside else sorted(names[key] for key in rivals),
        others=sorted(name for key, name in names.items() if key != series_id),
        choices=choices,
        graders=graders,
        learning=learning if learning and learning[-1].through >= _LEAST_TO_LEARN_FROM else [],
        unfinished=unfinished,
        specs=list(specs),
    )


def _reads_all(query: JudgePageQuery) -> bool:
    return query.every_row or query.since is not None or query.until is not None


def _bin_query(series: Series, query: JudgePageQuery) -> BinQuery:
    filters = query.model_dump(include=set(BinQuery.model_fields))
    return BinQuery(**filters | {"judge": series.judge, "version": series.version})


def _measure(
    tx: Transaction,
    caller: Caller,
    series_id: int,
    series: Series,
    router: Router,
    query: JudgePageQuery,
    now: datetime,
) -> _Measurement:
    """Work out one series' figures, and note which of its decisions they cover."""
    # Imported here so that a server whose judges nobody looks at never loads NumPy.
    from hitrate.reports.calibration_rows import complete_tables
    from hitrate.reports.queries.multiclass import read_multiclass
    from hitrate.reports.queries.scores import Scan, sorted_by_weight
    from hitrate.reports.stats.ranking import coverage_at

    wanted = _bin_query(series, query)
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
    [rows] = complete_tables(tables, scan)
    if latest_after is None:
        alone = replace(counted, series={series_id: series})
        rows.stances = read_stances(tx, alone).get(key, [])
        rows.multiclass = read_multiclass(tx, alone.series, alone.spec, wanted, alone.key_of, 1).get(key)
    rows = visible_part(caller, rows)
    measured = Measured(
        table=tables[key],
        rows=rows.model_copy(update={"n": sum(map(len, (*hits.values(), *misses.values())))}),
        latest=None if latest_after is None else LATEST,
        at_threshold=None if query.threshold is None else coverage_at(hits, misses, query.threshold),
        lost_bins=lost_bins(router),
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
