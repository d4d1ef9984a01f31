"""`hitrate token`."""

from typing import Annotated

import typer

from hitrate.access import tokens
from hitrate.domain.access import DEFAULT_PROJECT, SCOPES, NewToken
from hitrate.domain.fields import parse
from hitrate.doors.cli.options import AnyProject, AsJson, Project, note_new_project, opened_existing, opened_to_store
from hitrate.doors.cli.output import console, new_table, note, plain, print_json, say

app = typer.Typer(name="token", help="Create, list and revoke tokens.", no_args_is_help=True)


@app.command()
def create(
    name: str,
    scopes: Annotated[list[str], typer.Option("--scope", help=f"One of {', '.join(SCOPES)}. Repeat it for more.")],
    project: Project = DEFAULT_PROJECT,
    expires_at: Annotated[str | None, typer.Option(help="A date or time, in UTC, from which it is refused.")] = None,
) -> None:
    """Make a token and print it, this once."""
    fields = {"name": name, "project": project, "scopes": list(dict.fromkeys(scopes)), "expires_at": expires_at}
    token = parse(NewToken, fields)
    with opened_to_store() as ledger:
        note_new_project(ledger, project)
        say(tokens.create_token(ledger, token))
    if {"decide", "outcomes"} <= set(scopes):
        note("This token can grade its own decisions. An agent's should not have the scope `outcomes`.")


@app.command("list")
def list_command(project: AnyProject = None, as_json: AsJson = False) -> None:
    """List tokens. Their secrets are not stored."""
    with opened_existing(project) as ledger:
        found = tokens.list_tokens(ledger, project)
    if as_json:
        return print_json({"tokens": found})
    rows = new_table(">id", "name", "project", "scopes", "created", "expires", "revoked")
    for token in found:
        times = (token.created_at, token.expires_at, token.revoked_at)
        dates = (f"{time:%Y-%m-%d}" if time else "" for time in times)
        rows.add_row(str(token.id), plain(token.name), plain(token.project), ", ".join(token.scopes), *dates)
    console().print(rows)


@app.command()
def revoke(name_or_id: str, project: AnyProject = None) -> None:
    """Revoke a token. When this returns, no server accepts it."""
    with opened_existing(project) as ledger:
        token = tokens.revoke_token(ledger, project, name_or_id)
    say(f"Revoked the token {token.name!r} of the project {token.project!r}.")
