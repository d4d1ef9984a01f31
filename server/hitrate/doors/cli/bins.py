"""`hitrate bins` and `hitrate spec`."""

from typing import Annotated

import typer
from rich.console import RenderableType

from hitrate.domain.bins import BinQuery, BinTable, Table
from hitrate.domain.errors import Invalid
from hitrate.domain.fields import parse
from hitrate.domain.specs import SpecRequest, Specs, SpecView
from hitrate.doors.cli.options import AsJson, AskedProject, EachFlagOnce, ask, ask_with_place, with_query
from hitrate.doors.cli.output import console, figure, interval, new_table, plain, print_json, say
from hitrate.doors.cli.remote import Route
from hitrate.reports.bins import bin_table
from hitrate.reports.specs import declare_spec, list_specs

app = typer.Typer()
spec_app = typer.Typer(help="Declare and list bin specs.", no_args_is_help=True)
app.add_typer(spec_app, name="spec")
EXPLORATORY_NOTICE = "EXPLORATORY: these tables also count decisions from before their bins were declared.\n"


@app.command(cls=EachFlagOnce)
@with_query(BinQuery)
def bins(*, query: BinQuery, project: AskedProject = None, as_json: AsJson = False) -> None:
    """Show hit rates by bin."""
    result, place = ask_with_place(Route("GET", "/v1/bins", BinTable, query), bin_table, project)
    if as_json:
        print_json(result)
    elif result.tables:
        print_bins(result)
    else:
        say(f"No decisions match in {place}.")


def print_bins(result: BinTable) -> None:
    if result.exploratory:
        say(EXPLORATORY_NOTICE)
    for table in result.tables:
        console().print(plain(title_of(table)), style="bold")
        say(_summary(table))
        console().print(bin_rows(table))
        say()


def bin_rows(table: Table) -> RenderableType:
    rows = new_table(table.scale, ">n", ">hits", ">pending", ">claimed", ">hit rate", "95% interval", "action")
    for bin_row in table.bins:
        counts = (f"{count:,}" for count in (bin_row.n, bin_row.hits, bin_row.pending))
        rates = (
            figure(bin_row.mean_confidence),
            figure(bin_row.hit_rate),
            interval(bin_row.ci_low, bin_row.ci_high, 2),
        )
        rows.add_row(
            f"{bin_row.lo:g}–{bin_row.hi:g}", *counts, *rates, bin_row.action, style=None if bin_row.n else "dim"
        )
    return rows


def title_of(table: Table) -> str:
    parts = [
        table.category,
        table.judge,
        table.version and f"version {table.version}",
        *(f"{name} = {value or '(none)'}" for name, value in table.split.items()),
    ]
    measure = f"{table.scale}, {table.signal}" if table.signal else table.scale
    return f"{' · '.join(part for part in parts if part) or 'All decisions'} ({measure})"


def counts_of(table: Table) -> str:
    others = {
        "pending": table.pending,
        "unchecked": table.unchecked,
        "abstained": table.abstained,
        "void": table.void,
        "excluded (from before the spec)": table.excluded,
        "historical": table.historical,
        "with an answer outside the options": table.outside_options,
    }
    counts = ", ".join([f"{table.n:,} with an outcome", *(f"{n:,} {name}" for name, n in others.items() if n)])
    if table.sampled:
        counts += "; sampled, so rates are weighted"
    if table.expected_hit_rate is not None:
        counts += f"; expected hit rate {figure(table.expected_hit_rate)} for the {table.expected_n:,} with no outcome"
    return counts


def _summary(table: Table) -> str:
    line = counts_of(table)
    if table.hit_rate is not None:
        line += f"\nHit rate {figure(table.hit_rate)} ({interval(table.ci_low, table.ci_high, 2)})"
    if table.ece is not None:
        line += f", claimed {figure(table.mean_confidence)}, ECE {figure(table.ece)}, Brier {figure(table.brier)}"
    return line


@spec_app.command()
def declare(
    name: str,
    edges: Annotated[str, typer.Option(help="Rising from 0 to 1, such as 0,0.5,0.8,1.")],
    closed: Annotated[str, typer.Option(help="The end of a bin that belongs to it: left or right.")] = "left",
    project: AskedProject = None,
    as_json: AsJson = False,
) -> None:
    """Declare a bin spec. It counts the decisions after the last one that has an outcome now."""
    try:
        numbers = [float(edge) for edge in edges.split(",")]
    except ValueError:
        raise Invalid("edges must be numbers with commas between, such as 0,0.5,0.8,1.") from None
    request = parse(SpecRequest, {"name": name, "edges": numbers, "closed": closed})
    spec = ask(Route("POST", "/v1/specs", SpecView, request), declare_spec, project, makes=True)
    if as_json:
        print_json(spec)
    else:
        say(f"The spec {spec.name!r} is declared, with {len(spec.edges) - 1} bins.")


@spec_app.command("list")
def list_command(project: AskedProject = None, as_json: AsJson = False) -> None:
    """List the project's bin specs."""
    result = ask(Route("GET", "/v1/specs", Specs), list_specs, project)
    if as_json:
        return print_json(result)
    rows = new_table("name", "edges", "closed", "declared")
    for spec in result.specs:
        declared = f"{spec.declared_at:%Y-%m-%d %H:%M} UTC" if spec.declared_at else "from the start"
        rows.add_row(plain(spec.name), ", ".join(f"{edge:g}" for edge in spec.edges), spec.closed, declared)
    console().print(rows)
