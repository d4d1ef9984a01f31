"""`hitrate cascades`."""

from collections.abc import Sequence

import typer

from hitrate.cascades.models import Cascade, CascadeQuery, Cascades, ShadowUse
from hitrate.cascades.read import read_cascades
from hitrate.domain.phrases import counted
from hitrate.doors.cli.options import AsJson, AskedProject, EachFlagOnce, ask_with_place, with_query
from hitrate.doors.cli.output import console, new_table, plain, print_json, say
from hitrate.doors.cli.remote import Route

app = typer.Typer()


@app.command(cls=EachFlagOnce)
@with_query(CascadeQuery)
def cascades(*, query: CascadeQuery, project: AskedProject = None, as_json: AsJson = False) -> None:
    """Show the calls and tokens that cascades saved, and how far shadows have got."""
    result, _ = ask_with_place(Route("GET", "/v1/cascades", Cascades, query), read_cascades, project)
    if as_json:
        return print_json(result)
    if not result.categories:
        return say("No category that matches has a cascade or a shadow in hitrate.toml.")
    for category in result.categories:
        console().print(plain(category.category), style="bold")
        if category.cascade is not None:
            _print_cascade(category.cascade)
        if category.shadows:
            _print_shadows(category.shadows)
        for each in category.uses:
            if each.need_best:
                say(
                    f"{each.reference} chose differently on {counted(each.need_best, 'question')} whose outcome "
                    "gave only correct. Each counts against its proof until you report best for it."
                )
        say()


def _print_cascade(cascade: Cascade) -> None:
    rows = new_table("member", ">asked", ">answered", ">failed", ">calls", ">tokens")
    for each in cascade.members:
        rows.add_row(plain(each.reference), *_counts(each.asked, each.answered, each.failed, each.calls, each.tokens))
    console().print(rows)
    last = cascade.members[-1].reference
    if cascade.saved is None or cascade.last_alone is None:
        return say(f"What is saved is not known until {last} has answered a question.")
    say(
        f"Against asking {last} everything, an estimated {cascade.saved.calls:,} of {cascade.last_alone.calls:,} calls "
        f"and {cascade.saved.tokens:,} of {cascade.last_alone.tokens:,} tokens were saved."
    )


def _print_shadows(shadows: Sequence[ShadowUse]) -> None:
    rows = new_table("shadow", ">asked", ">agreed", ">failed", ">waiting", ">calls", ">tokens")
    for each in shadows:
        counts = _counts(each.asked, each.agreed, each.failed, each.waiting, each.calls, each.tokens)
        rows.add_row(plain(each.reference), *counts)
    console().print(rows)


def _counts(*counts: int) -> list[str]:
    return [f"{count:,}" for count in counts]
