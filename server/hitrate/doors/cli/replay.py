"""`hitrate replay`."""

import shlex
import time
from typing import Annotated

import typer

import hitrate.releases.replay
from hitrate.domain.access import DEFAULT_PROJECT
from hitrate.doors.cli.options import AsJson, Project, opened_existing, operator, with_query
from hitrate.doors.cli.output import complain, note, print_json, say
from hitrate.releases.replay_models import Replay, ReplayQuery

app = typer.Typer()
_SECONDS_BETWEEN_NOTES = 5


class _Notes:
    def __init__(self) -> None:
        self._noted_at = time.monotonic()

    def waiting(self) -> None:
        note("Waiting for another replay of this judge. If that one was killed, this takes a few seconds.")

    def moved(self, summary: Replay) -> None:
        if time.monotonic() - self._noted_at >= _SECONDS_BETWEEN_NOTES:
            self._noted_at = time.monotonic()
            note(f"{summary.already + summary.asked + summary.failed:,} of {summary.questions:,} questions")


@app.command()
@with_query(ReplayQuery)
def replay(
    *,
    judge: Annotated[str, typer.Option(help="The judge to ask: provider:model, or a key of hitrate.toml.")],
    query: ReplayQuery,
    project: Project = DEFAULT_PROJECT,
    as_json: AsJson = False,
) -> None:
    """Ask a new judge the questions whose answers are known. Run it again to go on. Exits 1 if any failed."""
    with opened_existing(project) as ledger:
        result = hitrate.releases.replay.replay(ledger, operator(project, "replay"), judge, query, _Notes())
    if as_json:
        print_json(result)
    else:
        say(_describe(result, query))
    if result.failed:
        complain(f"{result.failed:,} failed, and another run will ask them again. The last: {result.error}")
        raise typer.Exit(1)


def _describe(result: Replay, query: ReplayQuery) -> str:
    if result.tuned_on and not result.questions:
        return f"{result.judge} was tuned on all {result.tuned_on:,} questions, so none is a fair test of it."
    if not result.questions:
        return "No question can be replayed. That needs a task, options, and an outcome that names the right option."
    known = f"Questions with a known answer: {result.questions:,}. {result.judge} had answered {result.already:,}"
    if query.dry_run:
        return f"{known}, and would be asked up to {result.questions - result.already:,}."
    text = f"{known}, and has now answered {result.asked:,} more."
    if result.tuned_on:
        text += f" Left out, since it was tuned on them: {result.tuned_on:,}."
    if result.corrected:
        text += f" Graded again after a correction: {result.corrected:,}."
    if result.asked or result.already:
        command = ["hitrate", "check", "--judge", result.judge, "--against", query.against or "OLD"]
        text += f"\nCompare: {shlex.join(command)}"
    return text
