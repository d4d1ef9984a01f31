"""`hitrate simulate`."""

import asyncio
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from rich.progress import Progress

from hitrate.domain.access import DEFAULT_PROJECT
from hitrate.domain.errors import Invalid
from hitrate.domain.fields import parse
from hitrate.doors.cli.importing_options import with_file_options
from hitrate.doors.cli.options import AsJson, operator
from hitrate.doors.cli.output import console, note, print_json
from hitrate.doors.cli.rule_flags import with_rule_flags
from hitrate.doors.cli.scratch import scratch_settings
from hitrate.doors.cli.simulate_output import print_simulation
from hitrate.doors.publishing.paths import writing
from hitrate.files.import_models import FileOptions
from hitrate.files.sources import open_file
from hitrate.judges.plans import LEARNED
from hitrate.policy.rules import PolicyRequest
from hitrate.settings import load_settings
from hitrate.simulation.cases import read_cases
from hitrate.simulation.models import Asked, Cases, Order, Simulation
from hitrate.simulation.run import simulate
from hitrate.simulation.schedule import LARGEST_BATCH, PER_DAY, SimulatedClock, times_of
from hitrate.wiring import open_ledger, system_clock

app = typer.Typer()
_CALLER = operator(DEFAULT_PROJECT, "simulate")


@app.command("simulate")
@with_file_options
@with_rule_flags
def simulate_command(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="CSV, xlsx, Parquet or JSON; - for standard input.")],
    *,
    file_options: FileOptions,
    changes: Mapping[str, object],
    judge: Annotated[str | None, typer.Option(help="By default the file's own scores, or else learned.")] = None,
    option: Annotated[
        list[str] | None, typer.Option(help="An option to offer. Repeat it. By default the file's, or its answers.")
    ] = None,
    order: Annotated[
        Order | None, typer.Option(help="By default time, or else file, or random if the file is sorted.")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Stop after this many decisions.")] = None,
    per_day: Annotated[int, typer.Option(min=1, help="Decisions a day, unless the order is time.")] = PER_DAY,
    batch: Annotated[
        int | None, typer.Option(min=1, max=LARGEST_BATCH, help="Decisions made before their answers are revealed.")
    ] = None,
    html: Annotated[Path | None, typer.Option(help="Write the result as one HTML file.")] = None,
    as_json: AsJson = False,
) -> None:
    """See what a judge and the policy would automate on a labelled file. Exits 1 if a row is rejected."""
    rules = parse(PolicyRequest, changes)
    if html is not None:
        _check_page(html, path)
    with open_file(path) as file:
        found = read_cases(
            _CALLER, file, file_options, judged=judge is not None, offered=option or (), order=order, limit=limit
        )
    for row in found.bad_rows:
        note(f"Line {row.line}: {row.message}")
    if order is None and found.order == "random":
        note("The file is sorted by its answers or scores, so it is shuffled. `--order file` keeps its order.")
    result = _run(found, judge or LEARNED, rules, per_day, batch)
    (print_json if as_json else print_simulation)(result)
    if html is not None:
        from hitrate.doors.web.standalone import simulation_page

        with writing(html):
            html.write_text(simulation_page(result, path.name), encoding="utf-8")
        note(f"Wrote {html}.")
    if found.rejected:
        raise typer.Exit(1)


def _check_page(html: Path, read: Path) -> None:
    """Refuse a path before the run, which may be long."""
    if html.exists() and read.exists() and html.samefile(read):
        raise Invalid(f"--html would overwrite {read}. Name another file.")
    if html.is_dir() or not html.parent.is_dir():
        raise Invalid(f"Cannot write {html}. Name a file in a folder that exists.")


def _run(found: Cases, judge: str, rules: PolicyRequest, per_day: int, batch: int | None) -> Simulation:
    times = times_of(found, per_day, system_clock())
    clock, errors = SimulatedClock(times[0]), console(stderr=True)
    categories = {case.category for case in found.cases if isinstance(case, Asked)}
    with (
        TemporaryDirectory(prefix="hitrate-") as folder,
        open_ledger(
            scratch_settings(load_settings(), Path(folder, "scratch.db"), judge, categories), clock=clock
        ) as scratch,
        Progress(console=errors, transient=True, disable=not errors.is_terminal) as bar,
    ):
        progress = partial(bar.advance, bar.add_task("Simulating", total=len(times)))
        return asyncio.run(
            simulate(scratch, clock, _CALLER, found, times=times, rules=rules, batch=batch, progress=progress)
        )
