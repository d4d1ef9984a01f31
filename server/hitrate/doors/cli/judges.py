"""`hitrate probe` and `hitrate judge`."""

from typing import Annotated

import typer
from rich.progress import Progress

from hitrate.domain.judge_config import JudgeView
from hitrate.domain.tunings import TUNED
from hitrate.doors.cli.options import opened_existing
from hitrate.doors.cli.output import console, figure, new_table, print_json, say
from hitrate.doors.cli.teach import teach
from hitrate.doors.cli.tune import tune
from hitrate.judges import inspect_judges
from hitrate.judges.plans import plan_judge
from hitrate.judges.probe import ProbeListener
from hitrate.judges.probe import probe as probe_judge
from hitrate.judges.probe_models import Probe
from hitrate.settings import load_settings

app = typer.Typer()
judge_app = typer.Typer(name="judge", help="List, download, teach and tune judges.", no_args_is_help=True)
app.add_typer(judge_app)
judge_app.command()(teach)
judge_app.command()(tune)

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
_REFERENCE = "learned, provider:model, or a name in hitrate.toml."
_CHANGES = {"reworded": "In other words", "reordered": "In another order", "planted": "With an example score"}


@app.command()
def probe(
    judge: Annotated[str | None, typer.Option(help=f"{_REFERENCE} By default, HITRATE_JUDGE.")] = None,
    as_json: AsJson = False,
) -> None:
    """Test whether a judge's number is decoration. It needs no outcomes and stores nothing."""
    errors = console(stderr=True)
    with Progress(console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task("Probing", total=None)
        result = _run_probe(judge, lambda done, total: bar.update(task, completed=done, total=total))
    if as_json:
        return print_json(result)
    _print_probe(result)


@judge_app.command("list")
def list_command(as_json: AsJson = False) -> None:
    """List the configured judges, what each is used for, and what it still needs."""
    views = inspect_judges.list_judges(load_settings().judges)
    if as_json:
        return print_json({"judges": views})
    for view in views:
        _print_judge(view)


@judge_app.command()
def pull(
    judge: Annotated[str | None, typer.Argument(help=f"{_REFERENCE} By default, every configured judge.")] = None,
) -> None:
    """Download local models now, so that the first decision does not wait for them."""
    pulled = False
    for name, folder in inspect_judges.pull_models(load_settings().judges, judge):
        say(f"{name} is in {folder}")
        pulled = True
    if not pulled:
        say("There is nothing to download: only local: and learned judges have files.")


def _run_probe(reference: str | None, progress: ProbeListener) -> Probe:
    config = load_settings().judges
    reference = reference or config.default
    if not plan_judge(config, reference).name.startswith(f"{TUNED}:"):
        return inspect_judges.probe_judge(config, reference, progress)
    # A tuned judge is kept in the ledger, which no other probe needs.
    with opened_existing(None) as ledger:
        return probe_judge(ledger.judges.get(reference), progress)


def _print_judge(view: JudgeView) -> None:
    say(view.reference + " (default)" * view.default)
    facts: dict[str, list[str]] = {
        "Models": view.models if view.models != [view.reference] else [],
        "Categories": view.categories,
        "Signal": [view.signal or "the best that it supports"],
        "Sends text to": view.hosts,
        "Not downloaded yet (`hitrate judge pull`)": view.downloads,
        "Unavailable": [view.problem] if view.problem else [],
    }
    for label, values in facts.items():
        if values:
            say(f"  {label}: {', '.join(values)}")


def _print_probe(result: Probe) -> None:
    contrast = result.contrast
    say(f"{result.judge}, signal {result.signal}, {result.calls} calls\n")
    levels = new_table("Questions", ">Right", ">Mean separation", "Should fall")
    levels.add_row("Easy", f"{contrast.easy_hits} of {contrast.easy_questions}", figure(contrast.easy_separation, 2))
    levels.add_row("Evenly matched", "–", figure(contrast.even_separation, 2), _mark(contrast.passed))
    console().print(levels)
    say()
    shifts = new_table("The same questions", ">Mean shift", ">Largest", ">Choices changed", "Should hold")
    for move in result.movements:
        figures = (figure(move.mean_shift, 2), figure(move.largest_shift, 2), str(move.changed_choices))
        shifts.add_row(_CHANGES[move.change], *figures, _mark(move.passed))
    console().print(shifts)
    say(f"\nThe example score was copied in {result.copied:.0%} of rotations.")
    say(f"The option shown first got {result.first_place:.0%} on average, where 33% is fair.")
    say(f"\n{result.conclusion}")


def _mark(passed: bool) -> str:
    return "passed" if passed else "FAILED"
