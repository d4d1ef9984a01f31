"""`hitrate audit`."""

import typer

from hitrate.access.audit import read_audit_log
from hitrate.access.audit_models import AuditLog, AuditQuery
from hitrate.domain.fields import compact_json
from hitrate.doors.cli.options import AsJson, AskedProject, ask, with_query
from hitrate.doors.cli.output import console, new_table, note, plain, print_json
from hitrate.doors.cli.remote import Route

app = typer.Typer()


@app.command()
@with_query(AuditQuery)
def audit(*, query: AuditQuery, project: AskedProject = None, as_json: AsJson = False) -> None:
    """Show who changed the policy, a spec, a token or the webhook, restarted a proof or erased."""
    log = ask(Route("GET", "/v1/audit", AuditLog, query), read_audit_log, project)
    if as_json:
        return print_json(log)
    rows = new_table(">id", "time (UTC)", "who", "action", "details")
    for entry in log.entries:
        details = plain(compact_json(entry.details))
        rows.add_row(str(entry.id), f"{entry.at:%Y-%m-%d %H:%M}", plain(entry.actor), plain(entry.action), details)
    console().print(rows)
    if log.more:
        note(f"There are more. Add --before {log.entries[-1].id}.")
