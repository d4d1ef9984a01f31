"""`hitrate alert` and `hitrate actions`."""

from typing import Annotated

import typer

from hitrate.alerts.models import Alert, AlertQuery, Alerts
from hitrate.alerts.service import dismiss_alert, list_alerts
from hitrate.alerts.webhook import post_test_alert
from hitrate.doors.cli.options import AsJson, AskedProject, ask, with_query
from hitrate.doors.cli.output import console, new_table, note, plain, print_json, say
from hitrate.doors.cli.remote import Route
from hitrate.reports.actions import action_report
from hitrate.reports.models.actions import ActionQuery, Conduct, ConductReport
from hitrate.settings import load_settings
from hitrate.wiring import system_clock

app = typer.Typer()
alert_app = typer.Typer(help="List and dismiss alerts, and try the webhook.", no_args_is_help=True)
app.add_typer(alert_app, name="alert")


@alert_app.command("list")
@with_query(AlertQuery)
def list_command(*, query: AlertQuery, project: AskedProject = None, as_json: AsJson = False) -> None:
    """List alerts. A running server raises them."""
    result = ask(Route("GET", "/v1/alerts", Alerts, query), list_alerts, project)
    if as_json:
        return print_json(result)
    for alert in result.alerts:
        heading = f"{alert.id}  {alert.raised_at:%Y-%m-%d %H:%M} UTC  {alert.kind}{'  open' * alert.open}"
        console().print(heading, style="bold")
        say(f"{alert.text}\n")
    if not result.alerts:
        say("No alerts match.")
    if result.more:
        note("There are more. Use --after, --limit or --order newest.")


@alert_app.command()
def dismiss(
    alert_id: Annotated[int, typer.Argument(metavar="ID", min=0, max=2**63 - 1)], project: AskedProject = None
) -> None:
    """Mark an alert as no longer open."""
    route = Route("POST", f"/v1/alerts/{alert_id}/dismiss", Alert)
    alert = ask(route, lambda ledger, caller: dismiss_alert(ledger, caller, alert_id), project)
    say(f"Alert {alert.id} is dismissed.")


@alert_app.command()
def test() -> None:
    """Post a test alert to HITRATE_ALERT_URL. `hitrate webhook test` tries a project's own webhook."""
    post_test_alert(load_settings(), system_clock)
    say("The webhook took the test alert.")


@app.command()
@with_query(ActionQuery)
def actions(*, query: ActionQuery, project: AskedProject = None, as_json: AsJson = False) -> None:
    """Show what was done against what happened, and the escape ratio of auto."""
    result = ask(Route("GET", "/v1/actions", ConductReport, query), action_report, project)
    if as_json:
        return print_json(result)
    for series in result.series:
        _print_actions(
            " · ".join(filter(None, (series.category, series.judge, series.version, series.scale, series.signal))),
            series,
        )
    if len(result.series) > 1:
        _print_actions("All together", result)
    if not result.series:
        say("No decision that matches has had auto or an action. Report actions with POST /v1/actions.")


def _print_actions(title: str, figures: Conduct) -> None:
    console().print(plain(title), style="bold")
    rows = new_table("", ">choice was right", ">choice was wrong")
    rows.add_row("applied", f"{figures.applied_right:,}", f"{figures.applied_wrong:,}")
    rows.add_row("rejected or edited", f"{figures.rejected_wrongly:,}", f"{figures.rejected_rightly:,}")
    console().print(rows)
    if figures.unsettled:
        say(f"With an action, but pending or void: {figures.unsettled:,}.")
    if figures.applied_without_auto:
        say(f"Applied with no person, though the policy had not said auto: {figures.applied_without_auto:,}.")
    say(f"{figures.escape.text}\n")
