"""`hitrate judge tune`."""

from typing import Annotated

import typer
from rich.progress import Progress

from hitrate.domain.access import DEFAULT_PROJECT
from hitrate.doors.cli.options import AsJson, Project, opened_existing, operator, with_query
from hitrate.doors.cli.output import console, figure, interval, new_table, print_json, say
from hitrate.tuning import tune as tuning
from hitrate.tuning.models import TuneQuery, TuneResult

_JUDGE = "local:MODEL, or a name in hitrate.toml. By default, the category's judge or HITRATE_JUDGE."


@with_query(TuneQuery)
def tune(
    *,
    judge: Annotated[str | None, typer.Option(help=_JUDGE)] = None,
    query: TuneQuery,
    project: Project = DEFAULT_PROJECT,
    as_json: AsJson = False,
) -> None:
    """Tune a local language model's score on its outcomes, and save a new judge only if it is better."""
    errors = console(stderr=True)
    with (
        opened_existing(project) as ledger,
        Progress(console=errors, transient=True, disable=not errors.is_terminal) as bar,
    ):
        task = bar.add_task("Tuning", total=None)
        result = tuning.tune(
            ledger,
            operator(project, "tune"),
            judge,
            query,
            lambda done, total: bar.update(task, completed=done, total=total),
        )
    if as_json:
        return print_json(result)
    _print_trials(result)
    _print_conclusion(result)


def _print_trials(result: TuneResult) -> None:
    say(f"{result.judge}: fitted on {result.fitted:,} questions, and tested on {result.held_out:,} others.")
    if result.too_long:
        say(f"Left out as too long for the model: {result.too_long:,}.")
    say()
    table = new_table("Method", ">Layer", ">Strength", ">Hit rate", ">AUROC", ">Gain", f">{result.level:.1%} interval")
    table.add_row("untuned", "", "", figure(result.hit_rate), figure(result.auroc), "", "")
    for trial in result.trials:
        strength = "" if trial.strength is None else f"{trial.strength:g}"
        figures = map(figure, (trial.hit_rate, trial.auroc, trial.gain))
        table.add_row(trial.method, str(trial.layer), strength, *figures, interval(trial.ci_low, trial.ci_high))
    console().print(table)
    say("\nEach interval is wider than a 95% one, since two methods were tried.")


def _print_conclusion(result: TuneResult) -> None:
    if result.saved is None:
        return say("No gain: neither method has its whole interval above 0 and no lower hit rate. Nothing was saved.")
    say(f"The {result.saved_method} is better, and is saved as {result.saved}, a new judge with no record yet.")
    say(f"To use it, set HITRATE_JUDGE={result.saved.rpartition('@')[0]}, or name that in hitrate.toml.")
    if result.expires_at:
        say(f"Retention withdraws it on {result.expires_at:%Y-%m-%d}, and the untuned judge then answers in its place.")
    return None
