"""A simulation's findings in sentences, for the terminal and for the page."""

from collections.abc import Iterator

from hitrate.domain.phrases import counted
from hitrate.savings.models import Figures
from hitrate.simulation.curve import Stretch
from hitrate.simulation.models import Simulation

_ORDERS = {"time": "in the order of their times", "file": "in the file's order", "random": "in a random order"}
_JUDGES_NAMED = 3


def describe_setting(result: Simulation) -> str:
    judges, rules = result.judges, result.rules
    who = " and ".join(judges) if len(judges) <= _JUDGES_NAMED else f"{len(judges):,} judges"
    left_out = {"with no answer": result.unanswered, "that could not be read": result.rejected}
    return (
        f"{counted(result.overall.last, 'decision')} by {who}, {_ORDERS[result.order]}, over "
        f"{counted(max(1, round(result.days)), 'simulated day')}, with max_error {rules.max_error:.3g} and spot_check "
        f"{rules.spot_check:g}. An answer was revealed only for the {result.revealed:,} that owed one."
    ) + "".join(f" Left out: {counted(count, 'row')} {why}." for why, count in left_out.items() if count)


def describe_findings(result: Simulation) -> Iterator[str]:
    if result.first_auto is None:
        yield f"Nothing got auto. The best scored of the last decisions was told: {result.why_not}"
    else:
        yield f"The first auto was decision {result.first_auto:,}."
        yield from describe_work(result.savings, result.overall, result.curve[-1])


def describe_work(savings: Figures, overall: Stretch, latest: Stretch) -> Iterator[str]:
    """Say what was saved and what was wrong, where something was automated."""
    yield (
        f"Work saved: {savings.saved:,} of {savings.decisions:,} decisions needed no person "
        f"({savings.share_saved:.1%}), and {latest.share_automated:.1%} of the last {latest.last - latest.first + 1:,}."
    )
    others = savings.seen_by_people - savings.spot_checks
    yield f"Left to people: {counted(savings.spot_checks, 'spot check')}, and {others:,} that did not qualify for auto."
    if savings.automated_but_owed:
        yield f"{savings.automated_but_owed:,} with auto owed an outcome. If people supply it, that work was not saved."
    yield (
        f"True error: {overall.wrong:,} of the {overall.automated:,} automated were wrong ({overall.error:.1%}; "
        f"95% interval {overall.error_ci_low:.1%} to {overall.error_ci_high:.1%})."
    )
    if savings.hours_saved is not None:
        yield f"Hours: {savings.hours_saved:,.1f} saved, {savings.hours_spent:,.1f} spent."
    if (money := savings.money) is not None:
        spread = f"{money.ci_low:z,.0f} to {money.ci_high:z,.0f}"
        yield f"Gains less losses, estimated from the revealed answers: {money.value:z,.0f} ({spread})."
