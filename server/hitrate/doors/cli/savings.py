"""`hitrate savings`."""

from collections.abc import Iterator, Sequence

import typer

from hitrate.doors.cli.options import AsJson, AskedProject, EachFlagOnce, ask_with_place, with_query
from hitrate.doors.cli.output import console, figure, new_table, plain, print_json, say
from hitrate.doors.cli.remote import Route
from hitrate.reports.models.actions import EstimatedEscapes
from hitrate.savings.models import CategorySavings, Figures, Money, Savings, SavingsQuery
from hitrate.savings.read import read_savings

app = typer.Typer()
_CATEGORIES_NAMED = 5


@app.command(cls=EachFlagOnce)
@with_query(SavingsQuery)
def savings(*, query: SavingsQuery, project: AskedProject = None, as_json: AsJson = False) -> None:
    """Show what automation saved, and what it let through."""
    result, place = ask_with_place(Route("GET", "/v1/savings", Savings, query), read_savings, project)
    if as_json:
        return print_json(result)
    if not result.decisions:
        return say(f"No decisions match in {place}.")
    for category in result.categories:
        _print_category(category)
    for line in _summary(result):
        say(line)


def _print_category(category: CategorySavings) -> None:
    console().print(plain(category.category), style="bold")
    timed, priced = category.hours_saved is not None, any(week.money for week in category.weeks)
    prices = [">hours"] * timed + [">money"] * priced
    rows = new_table("week", ">decisions", ">auto", ">people", ">escapes", ">expected", *prices)
    named: list[tuple[str, Figures]] = [(week.week.isoformat(), week) for week in category.weeks]
    for name, part in [*named, ("All", category)]:
        rows.add_row(
            name,
            *(f"{count:,}" for count in (part.decisions, part.automated, part.seen_by_people)),
            _estimate(part.escapes) if part.automated else "–",
            figure(part.expected_hit_rate),
            *[f"{part.hours_saved or 0:,.1f}"] * timed,
            *[_amount(part.money.value) if part.money else "unknown"] * priced,
        )
    console().print(rows)
    say()


def _summary(result: Savings) -> Iterator[str]:
    if not result.complete:
        yield f"These are the latest decisions, from {result.since:%Y-%m-%d %H:%M} UTC. For more, give --since."
    if result.historical:
        yield f"{result.historical:,} decisions were imported or replayed, and saved nothing."
    if result.share_saved is None:
        yield "To see what a policy would automate, run `hitrate policy set --dry-run`."
        return
    live = result.decisions - result.historical
    yield f"{result.saved:,} of {live:,} live decisions needed no person ({result.share_saved:.1%})."
    kinds = {
        "reviews": result.reviews,
        "spot checks": result.spot_checks,
        "reviews that owe no outcome": result.unchecked_reviews,
        "refused": result.refused,
        "reviewed in spite of auto": result.automated_but_seen,
    }
    if result.seen_by_people:
        yield f"Left to people: {', '.join(f'{count:,} {kind}' for kind, count in kinds.items() if count)}."
    if not result.automated:
        yield "Nothing got auto. `hitrate policy` says when it will, or what would bring it."
        return
    if result.automated_but_owed:
        yield f"{result.automated_but_owed:,} with auto owe an outcome. If people supply it, that work was not saved."
    yield f"Escapes: {result.known_escapes:,} known, estimated {_estimate(result.escapes)}."
    if result.hours_saved is None:
        yield "For hours, set the rule review_minutes."
    else:
        spent = f"{result.hours_spent:,.1f} spent{_left_out(result.without_review_minutes)}"
        yield f"Hours: {result.hours_saved:,.1f} saved, {spent}."
    if len(result.without_costs) == len(result.categories):
        yield "For money, set the rule costs."
    else:
        yield f"Money, gains less losses: {_estimate(result.money)}{_left_out(result.without_costs)}."


def _amount(value: float) -> str:
    return f"{value:z,.{0 if abs(value) >= 10 or value.is_integer() else 1}f}"


def _estimate(found: EstimatedEscapes | Money | None) -> str:
    if found is None:
        return "unknown"
    spread = "" if found.ci_low == found.ci_high else f" ({_amount(found.ci_low)} to {_amount(found.ci_high)})"
    return _amount(found.value) + spread


def _left_out(categories: Sequence[str]) -> str:
    more = f" and {len(categories) - _CATEGORIES_NAMED:,} more" if categories[_CATEGORIES_NAMED:] else ""
    return f", leaving out {', '.join(categories[:_CATEGORIES_NAMED])}{more}" if categories else ""
