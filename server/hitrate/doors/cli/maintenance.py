"""`hitrate migrate`, `verify` and `erase`."""

from typing import Annotated

import typer

import hitrate.decisions.erase
from hitrate.domain.erasure import Erasure, ErasureRequest
from hitrate.domain.errors import Invalid
from hitrate.domain.fields import parse
from hitrate.domain.phrases import counted
from hitrate.doors.cli.options import AnyProject, AsJson, AskedProject, EachFlagOnce, ask, opened, opened_existing
from hitrate.doors.cli.output import print_json, say
from hitrate.doors.cli.remote import Route
from hitrate.reports import verify_tallies

app = typer.Typer()


@app.command()
def migrate() -> None:
    """Bring the database's schema up to date. Every other command does this too."""
    with opened() as ledger:
        say(f"{ledger.store.name} is at revision {ledger.revision}.")


@app.command()
def verify(
    repair: Annotated[bool, typer.Option("--repair", help="Set the tallies to the recount.")] = False,
    project: AnyProject = None,
    as_json: AsJson = False,
) -> None:
    """Recount the tallies from the rows, while writes go on. Exits 1 if they differ and are not repaired."""
    with opened_existing(project) as ledger:
        checks = verify_tallies.verify(ledger, project, repair=repair)
    if as_json:
        print_json({"checks": checks})
    else:
        for check in checks:
            remedy = "repaired" if check.repaired else "run again with --repair"
            state = f"{check.wrong_bins} bins differed; {remedy}" if check.wrong_bins else "the tallies match"
            say(f"{check.project} / {check.spec}: {check.decisions:,} decisions, {state}.")
        if not checks:
            say("There are no decisions to count.")
    if any(check.wrong_bins and not check.repaired for check in checks):
        raise typer.Exit(1)


@app.command(cls=EachFlagOnce)
def erase(
    ref: str | None = None,
    job_id: str | None = None,
    item: str | None = None,
    category: str | None = None,
    metadata: Annotated[list[str] | None, typer.Option(help="KEY=VALUE. Repeat it for more.")] = None,
    since: Annotated[str | None, typer.Option(help="Only decisions made at or after this time.")] = None,
    before: Annotated[str | None, typer.Option(help="Only decisions made before this time.")] = None,
    project: AskedProject = None,
    as_json: AsJson = False,
) -> None:
    """Blank the text of the decisions that match every flag, for good. Scores and results stay."""
    if not all("=" in pair for pair in metadata or ()):
        raise Invalid("--metadata must be KEY=VALUE.")
    values = dict(pair.split("=", 1) for pair in metadata) if metadata else None
    if len(values or ()) < len(metadata or ()):
        raise Invalid("--metadata names a key twice, and a decision must match every flag. Erase one value at a time.")
    fields = {
        "ref": ref,
        "job_id": job_id,
        "item": item,
        "category": category,
        "metadata": values,
        "since": since,
        "before": before,
    }
    request = parse(ErasureRequest, fields)
    result = ask(Route("POST", "/v1/erasures", Erasure, request), hitrate.decisions.erase.erase, project)
    if as_json:
        print_json(result)
    else:
        say(f"Erased the text of {counted(result.erased, 'decision')}.")
