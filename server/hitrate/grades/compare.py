"""Setting each grader against the outcomes."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from hitrate.domain.filters import PeriodFilter
from hitrate.domain.grades import GradeRule
from hitrate.grades.models import GraderRecord
from hitrate.grades.queries.graded import GradeCount, count_grades
from hitrate.grades.stats.agreement import Pairs, agreement_figures
from hitrate.policy.queries.versions import read_policy
from hitrate.store.database import Transaction


def compare_graders(
    tx: Transaction, project: str, series_ids: Collection[int], period: PeriodFilter
) -> list[GraderRecord]:
    """Return the record of each grader of the series' decisions, by category and name."""
    by_grader: dict[tuple[str, str], list[GradeCount]] = defaultdict(list)
    for count in count_grades(tx, series_ids, period):
        by_grader[count.category, count.name].append(count)
    policy = read_policy(tx, project)
    records = []
    for (category, name), counts in sorted(by_grader.items()):
        listed = (rule for rule in policy.rules(category).grades if rule.name == name)
        records.append(_record(category, next(listed, GradeRule(name=name, earns=False)), counts))
    return records


def _record(category: str, rule: GradeRule, counts: Sequence[GradeCount]) -> GraderRecord:
    read = [(count, rule.read(count.truth, count.number, count.label_key)) for count in counts]
    pairs = [
        Pairs(result == "hit", count.outcome == "hit", count.weight, count.n)
        for count, result in read
        if result and count.weight and not count.supplied and count.outcome in ("hit", "miss")
    ]
    return GraderRecord(
        category=category,
        name=rule.name,
        earns=rule.earns,
        graded=sum(count.n for count in counts),
        supplied=sum(count.n for count in counts if count.supplied),
        unreadable=sum(count.n for count, result in read if result is None),
        **agreement_figures(pairs),
    )
