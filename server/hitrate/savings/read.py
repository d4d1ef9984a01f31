"""Reading what automation saved."""

from collections.abc import Mapping, Sequence
from datetime import date

from hitrate.domain.access import Caller
from hitrate.domain.errors import Invalid
from hitrate.domain.filters import Moment
from hitrate.domain.specs import DECILES
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import read_current
from hitrate.policy.route import read_routers
from hitrate.policy.rules import Rules
from hitrate.savings.models import CategorySavings, Savings, SavingsQuery, WeekSavings
from hitrate.savings.queries.weeks import count_weeks
from hitrate.savings.stats.figures import WeekCounts, figures_of, grouped
from hitrate.store.series import list_series
from hitrate.store.specs import read_specs
from hitrate.store.tallies import read_tallies
from hitrate.store.time_order import start_of_latest

LATEST_DECISIONS = 100_000
"""The most decisions that are read when no `since` is asked for."""
MOST_WEEKS = 20_000
"""The most pairs of a category and a week in one reply."""


def read_savings(ledger: Ledger, caller: Caller, query: SavingsQuery) -> Savings:
    """Count what got `auto` and what people saw, by category and week, at the prices of the rules in force."""
    caller.require("read", "figures")
    project, after = caller.project, None
    with read_current(ledger, project) as tx:
        series = list_series(tx, project, query.category, query.judge)
        routers = read_routers(tx, project, series, read_specs(tx, project), ledger.clock(), counted=False).by_series
        size = sum(tally.decisions for tally in read_tallies(tx, series.keys(), DECILES.name).values())
        if query.since is None and size > LATEST_DECISIONS:
            top = None if query.until is None else Moment(query.until, 0)
            after = start_of_latest(tx, series.keys(), LATEST_DECISIONS, top)
        counts = count_weeks(tx, {key: router.fit for key, router in routers.items()}, query.since, query.until, after)
    if len({(series[count.series_id].category, count.week) for count in counts}) > MOST_WEEKS:
        raise Invalid(
            f"That is past the limit of {MOST_WEEKS:,} weeks of categories. Give a category, or a later since."
        )
    rules = {key: router.rules for key, router in routers.items()}
    categories = grouped(counts, lambda count: series[count.series_id].category)
    rules_of = {category: rules[parts[0].series_id] for category, parts in categories.items()}
    return Savings(
        **dict(figures_of(counts, rules)),
        since=query.since if after is None else after.decided_at,
        complete=after is None,
        weeks=_weeks(counts, rules),
        categories=[
            CategorySavings(**dict(figures_of(parts, rules)), category=category, weeks=_weeks(parts, rules))
            for category, parts in categories.items()
        ],
        without_review_minutes=[category for category, own in rules_of.items() if own.review_minutes is None],
        without_costs=[category for category, own in rules_of.items() if own.costs is None],
    )


def _weeks(counts: Sequence[WeekCounts], rules: Mapping[int, Rules]) -> list[WeekSavings]:
    return [
        WeekSavings(**dict(figures_of(parts, rules)), week=date.fromisoformat(monday))
        for monday, parts in grouped(counts, lambda count: count.week).items()
    ]
