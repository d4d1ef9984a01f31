"""Asserting thresholds on the record, and comparing two judges on the same questions."""

from collections.abc import Iterator, Mapping

from hitrate.domain.access import Caller
from hitrate.domain.bins import BinQuery, Table
from hitrate.domain.errors import Invalid
from hitrate.domain.rows import Series
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import read_current
from hitrate.policy.models import SeriesPolicy
from hitrate.policy.read import get_policy
from hitrate.policy.rules import PolicyQuery
from hitrate.releases.check_models import Check, CheckQuery, CheckStatus, Finding, Pairs
from hitrate.releases.queries.questions import count_pairs, share_graded
from hitrate.releases.stats.thresholds import check_auto, check_ece, check_hit_rate, check_no_worse
from hitrate.reports.bins import bin_table, count_tables
from hitrate.store.series import list_series

_WORST_FIRST: tuple[CheckStatus, ...] = ("fail", "insufficient", "pass")
_JUDGES_NAMED = 10


def check(ledger: Ledger, caller: Caller, query: CheckQuery) -> Check:
    """Test the record against each of the query's thresholds. The worst finding gives the status."""
    caller.require("read")
    with read_current(ledger, caller.project, "rows") as tx:
        series = list_series(tx, caller.project, query.category)
    judge = query.judge and full_name(ledger, series, query.judge)
    old = query.against and full_name(ledger, series, query.against)
    is_two_versions = query.version and query.against_version and query.version != query.against_version
    if old is not None and old == judge and not is_two_versions:
        raise Invalid(
            f"judge and against both name {old!r}, and a judge is never worse than itself. "
            "To compare two of its versions, give version and against_version."
        )

    known = {candidate.judge for candidate in series.values() if candidate.judge}
    findings = [_no_decisions(query.category, name, known) for name in (judge, old) if name and name not in known]
    if not findings:
        findings += _tables(ledger, caller, series, query, judge)
        findings += _automation(ledger, caller, query, judge)
        if judge and old:
            findings += _comparison(ledger, series, query, judge, old)
    findings = findings or [_no_decisions(query.category, judge, set())]
    return Check(status=min((finding.status for finding in findings), key=_WORST_FIRST.index), findings=findings)


def full_name(ledger: Ledger, series: Mapping[int, Series], name: str) -> str:
    """Find the judge in `series` that `name` stands for: a full name, one with no fingerprint, or a config key."""
    judges = {candidate.judge for candidate in series.values() if candidate.judge}
    if name in judges:
        return name
    short = ledger.judges.plan(name).name if name in ledger.settings.judges.named else name
    matches = sorted(judge for judge in judges if judge.rpartition("@")[0] == short)
    if len(matches) > 1:
        raise Invalid(f"{name!r} could be any of {', '.join(matches)}. Name one with its fingerprint.")
    return matches[0] if matches else name


def _no_decisions(category: str | None, judge: str | None, known: set[str]) -> Finding:
    others = f" Judges that have some: {', '.join(sorted(known)[:_JUDGES_NAMED])}." if known else ""
    text = f"No decisions match.{others}"
    return Finding(check="decisions", status="insufficient", category=category, judge=judge, n=0, text=text)


def _tables(
    ledger: Ledger, caller: Caller, series: Mapping[int, Series], query: CheckQuery, judge: str | None
) -> Iterator[Finding]:
    if query.min_hit_rate is None and query.max_ece is None:
        return
    wanted = BinQuery(
        spec=query.spec,
        category=query.category,
        judge=judge,
        version=query.version,
        since=query.since,
        until=query.until,
    )
    with ledger.store.reading() as tx:
        counted = count_tables(tx, caller.project, wanted, ledger.clock())
        waiting = {_series_name(table) for table in counted.tables.values() if table.pending}
        graded = {
            _series_name(each): share_graded(tx, key, query.since, query.until)
            for key, each in series.items()
            if query.min_hit_rate is not None and _series_name(each) in waiting
        }
    if not counted.tables:
        yield _no_decisions(query.category, judge, set())
    for key, table in counted.tables.items():
        if query.min_hit_rate is not None:
            yield check_hit_rate(table, query.min_hit_rate, query, graded.get(_series_name(table), 1.0))
        if query.max_ece is not None:
            yield check_ece(table, counted.tallies[key], query.max_ece, query)


def _series_name(of: Series | SeriesPolicy | Table) -> tuple[str | None, ...]:
    return of.category, of.judge, of.version, of.scale, of.signal


def _automation(ledger: Ledger, caller: Caller, query: CheckQuery, judge: str | None) -> Iterator[Finding]:
    if not query.asks_of_auto:
        return
    view = get_policy(ledger, caller, PolicyQuery(category=query.category, judge=judge))
    for spec in sorted({policy.spec for policy in view.series}):
        wanted = BinQuery(
            spec=spec,
            category=query.category,
            judge=judge,
            version=query.version,
            since=query.since,
            until=query.until,
            exploratory=True,
        )
        tables = {_series_name(table): table for table in bin_table(ledger, caller, wanted).tables}
        for policy in view.series:
            table = tables.get(_series_name(policy))
            if policy.spec == spec and table is not None:
                rules = view.categories.get(policy.category, view)
                counts = [bin.n + bin.pending + bin.unchecked for bin in table.bins]
                # The one bin of a table with no score is the policy's top one.
                yield check_auto(policy, rules, [0] * (len(policy.bins) - len(counts)) + counts, query)


def _comparison(
    ledger: Ledger, series: Mapping[int, Series], query: CheckQuery, new: str, old: str
) -> Iterator[Finding]:
    new_ids, old_ids = ([key for key, candidate in series.items() if candidate.judge == judge] for judge in (new, old))
    new_ids = [key for key in new_ids if query.version in (None, series[key].version)]
    old_ids = [key for key in old_ids if query.against_version in (None, series[key].version)]
    if query.against_version is not None:
        old = f"{old} (version {query.against_version})"
    with ledger.store.reading() as tx:
        categories = count_pairs(tx, new_ids, old_ids, query.since, query.until)
    paired = {name: pairs for name, pairs in sorted(categories.items()) if any(map(_was_shared, pairs))}
    yield check_no_worse([part for pairs in paired.values() for part in pairs], query.category, new, old, query)
    if len(paired) > 1:
        # A gain in one category must not hide a loss in another. With many, chance alone puts some below 0.
        for name, pairs in paired.items():
            finding = check_no_worse(pairs, name, new, old, query)
            if finding.status == "fail" and (finding.ci_high or 0) < -query.margin:
                yield finding


def _was_shared(pairs: Pairs) -> bool:
    return bool(pairs.n or pairs.possible_wins or pairs.possible_losses)
