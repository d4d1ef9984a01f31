"""From counts to escapes, hours and money."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import fsum
from typing import NamedTuple

from hitrate.policy.rules import Costs, Rules
from hitrate.policy.stats.expected import Waiting, expected_of
from hitrate.reports.models.actions import ActionCounts, EstimatedEscapes
from hitrate.reports.stats.escape_ratio import estimate_escapes
from hitrate.savings.models import Figures, Money, Routed


class WeekCounts(NamedTuple):
    """One series' decisions in one week."""

    series_id: int
    week: str
    routed: Routed
    actions: ActionCounts | None
    waiting: list[Waiting]


def grouped(counts: Iterable[WeekCounts], key: Callable[[WeekCounts], str]) -> dict[str, list[WeekCounts]]:
    """Gather the counts under their keys, in the keys' order."""
    groups: dict[str, list[WeekCounts]] = defaultdict(list)
    for count in counts:
        groups[key(count)].append(count)
    return dict(sorted(groups.items()))


def figures_of(counts: Sequence[WeekCounts], rules: Mapping[int, Rules]) -> Figures:
    """Add up some counts, each at the prices in its own series' rules."""
    routed, actions = Routed.total(count.routed for count in counts), _actions(counts)
    live = routed.decisions - routed.historical
    timed = [(count.routed, minutes / 60) for count in counts if (minutes := rules[count.series_id].review_minutes)]
    expected = expected_of(group for count in counts for group in count.waiting)
    return Figures(
        **routed._asdict(),
        saved=routed.saved,
        share_saved=routed.saved / live if live else None,
        seen_by_people=routed.seen_by_people,
        known_escapes=actions.escapes,
        escapes=estimate_escapes(actions),
        expected_hit_rate=expected.hit_rate,
        expected_n=expected.n,
        hours_saved=fsum(part.saved * hours for part, hours in timed) if timed else None,
        hours_spent=fsum(part.seen_by_people * hours for part, hours in timed) if timed else None,
        money=_money(counts, rules),
    )


def _actions(counts: Iterable[WeekCounts]) -> ActionCounts:
    return ActionCounts.total(count.actions for count in counts if count.actions)


def _money(counts: Iterable[WeekCounts], rules: Mapping[int, Rules]) -> Money | None:
    by_price: dict[tuple[float, float], list[WeekCounts]] = defaultdict(list)
    for count in counts:
        if costs := rules[count.series_id].costs:
            by_price[costs.gain, costs.loss].append(count)
    parts = []
    for (gain, loss), priced in by_price.items():
        actions = _actions(priced)
        if (escapes := estimate_escapes(actions)) is None:
            return None
        parts.append(_net(actions.auto, escapes, Costs(gain=gain, loss=loss)))
    if not parts:
        return None
    value, low, high = map(fsum, zip(*parts, strict=True))
    return Money(value=value, ci_low=low, ci_high=high)


def _net(automated: int, escapes: EstimatedEscapes, costs: Costs) -> list[float]:
    """Return the net gain at the estimated escapes, at the most and at the fewest."""
    cases = (escapes.value, escapes.ci_high, escapes.ci_low)
    return [(automated - wrong) * costs.gain - wrong * costs.loss for wrong in cases]
