"""`hitrate queue` and `hitrate regrade`."""

import sys
from collections.abc import Sequence
from functools import partial
from typing import Annotated
from urllib.parse import quote

import typer

from hitrate.domain.errors import Invalid
from hitrate.domain.fields import parse
from hitrate.doors.cli.options import AsJson, AskedProject, ask, with_query
from hitrate.doors.cli.output import console, figure, interval, new_table, note, plain, print_json, say
from hitrate.doors.cli.remote import Route
from hitrate.reviews.queue import list_queue
from hitrate.reviews.queue_csv import option_lines, queue_csv
from hitrate.reviews.queue_models import Drawn, Queue, QueueItem, QueueQuery
from hitrate.reviews.regrade_models import (
    Disagreement,
    DrawRequest,
    RegradeQuery,
    RegradeRequest,
    Regrades,
    RegradeView,
)
from hitrate.reviews.regrades import draw_regrades, regrade, retract_regrade, summarise_regrades

app = typer.Typer()
regrade_app = typer.Typer(help="Take second opinions, and see how often they disagree.", no_args_is_help=True)
app.add_typer(regrade_app, name="regrade")

_SHOWN_CHARACTERS = 300


@app.command()
@with_query(QueueQuery)
def queue(
    *,
    query: QueueQuery,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV. Fill in best, then `hitrate import` it.")] = False,
    project: AskedProject = None,
    as_json: AsJson = False,
) -> None:
    """List the decisions that wait for a reviewer, without the judge's choice or score."""
    if as_csv and as_json:
        raise Invalid("Use --csv or --json, but not both.")
    if as_csv and query.part == "regrades":
        raise Invalid("An import reports outcomes, so regrades are not in the CSV. Use `hitrate regrade answer`.")
    result = ask(Route("GET", "/v1/queue", Queue, query), partial(list_queue, regrades=not as_csv), project)
    if as_json:
        return print_json(result)
    if as_csv:
        # The route cannot leave them out.
        result.items = [item for item in result.items if item.kind != "regrade"]
        _print_csv(result.items)
    else:
        _print_items(result.items)
    if not result.items and not result.more:
        note("No unclaimed decision waits for review.")
    if result.more:
        note(f"These are the first {len(result.items):,}, and more wait. --limit sets how many.")


def _print_csv(items: Sequence[QueueItem]) -> None:
    pieces = queue_csv(items)
    if sys.stdout.isatty():
        return say("".join(pieces).replace("\r\n", "\n"))
    # Excel reads a file as UTF-8 only if it begins with this mark.
    sys.stdout.buffer.write("\ufeff".encode())
    sys.stdout.buffer.writelines(piece.encode() for piece in pieces)


def _print_items(items: Sequence[QueueItem]) -> None:
    for item in items:
        parts = (item.job_id, item.ref, item.category, "regrade" if item.kind == "regrade" else None)
        console().print("  ".join(map(_one_line, filter(None, parts))), style="bold")
        say(f"  {_one_line(item.task or '(no text is kept)')}")
        for option in option_lines(item):
            say(f"    {_one_line(option)}")
        for name, text in (("answer", item.answer), ("reference", item.reference)):
            if text is not None:
                say(f"    {name}: {_one_line(text)}")


def _one_line(text: str) -> str:
    line = " ".join(text.split())
    return plain(line if len(line) <= _SHOWN_CHARACTERS else f"{line[:_SHOWN_CHARACTERS]}… (--json has it all)")


@regrade_app.command()
@with_query(DrawRequest)
def draw(*, query: DrawRequest, project: AskedProject = None, as_json: AsJson = False) -> None:
    """Put a random sample of hits and misses into the review queue."""
    result = ask(Route("POST", "/v1/regrades/draw", Drawn, query), draw_regrades, project)
    if as_json:
        return print_json(result)
    _print_items(result.items)
    if result.items:
        note(f"Drew {result.drawn:,}. Answer in the dashboard, or with `hitrate regrade answer JOB_ID --best B`.")
    else:
        note("No hit or miss that matches is left to draw.")


@regrade_app.command()
def answer(
    job_id: Annotated[str | None, typer.Argument(help="Any hit or miss, drawn or not.")] = None,
    ref: Annotated[str | None, typer.Option(help="Name the decision by its ref instead.")] = None,
    best: Annotated[str | None, typer.Option(help="The right answer: an option's id, text or letter.")] = None,
    correct: Annotated[bool | None, typer.Option("--correct/--wrong", help="Whether the choice was right.")] = None,
    void: Annotated[bool, typer.Option("--void", help="You cannot tell.")] = False,
    project: AskedProject = None,
    as_json: AsJson = False,
) -> None:
    """Give a second opinion. The outcome stays as it is."""
    if (best is not None) + (correct is not None) + void != 1:
        raise Invalid("Give exactly one of --best, --correct, --wrong and --void.")
    request = parse(RegradeRequest, {"job_id": job_id, "ref": ref, "best": best, "correct": correct, "void": void})
    view = ask(Route("POST", "/v1/regrades", RegradeView, request), regrade, project)
    if as_json:
        return print_json(view)
    say(f"Regraded as {view.result}. The first outcome, from {view.first_by}, was a {view.first_result}.")


@regrade_app.command()
def undo(job_id: str, project: AskedProject = None) -> None:
    """Take back a regrade that was given on the command line."""
    route = Route("DELETE", f"/v1/regrades/{quote(job_id, safe='')}", type(None))
    ask(route, lambda ledger, caller: retract_regrade(ledger, caller, job_id), project)
    say("The regrade is undone.")


@regrade_app.command()
@with_query(RegradeQuery)
def show(*, query: RegradeQuery, project: AskedProject = None, as_json: AsJson = False) -> None:
    """Show how often second opinions disagree with the first, over time and by who gave the first."""
    result = ask(Route("GET", "/v1/regrades", Regrades, query), summarise_regrades, project)
    if as_json:
        return print_json(result)
    if result.n:
        _print_rates(query.by, [*((str(rate.start), rate) for rate in result.periods), ("all", result)])
        _print_rates("first graded by", [(rate.first_by, rate) for rate in result.graders])
    else:
        say("No drawn decision has been regraded. `hitrate regrade draw` takes a sample.")
    say(f"Not counted: {result.waiting:,} waiting, {result.void:,} void, {result.chosen:,} chosen rather than drawn.")


def _print_rates(heading: str, rates: Sequence[tuple[str, Disagreement]]) -> None:
    rows = new_table(heading, ">regraded", ">too lenient", ">too strict", ">disagree", "95% interval")
    for name, rate in rates:
        counts = (f"{count:,}" for count in (rate.n, rate.too_lenient, rate.too_strict))
        rows.add_row(plain(name), *counts, figure(rate.rate), interval(rate.ci_low, rate.ci_high, 2))
    console().print(rows)
    say()
