"""`hitrate webhook`."""

import sys

import typer

from hitrate.alerts import project_webhook
from hitrate.alerts.models import Webhook, WebhookRequest
from hitrate.domain.fields import parse
from hitrate.doors.cli.options import AskedProject, ask
from hitrate.doors.cli.output import say
from hitrate.doors.cli.remote import Route

app = typer.Typer(name="webhook", help="Set, try and remove a project's webhook for alerts.", no_args_is_help=True)

_WHERE = {"project": "to its own webhook", "server": "to HITRATE_ALERT_URL", "none": "nowhere"}


@app.command()
def show(project: AskedProject = None) -> None:
    """Say whether the project's alerts are posted. The URL is never shown."""
    _describe(ask(Route("GET", "/v1/webhook", Webhook), project_webhook.show_webhook, project))


@app.command("set")
def set_command(project: AskedProject = None) -> None:
    """Set the webhook. Its URL is a secret, so it is read from standard input and not from an argument."""
    url = typer.prompt("Webhook URL", hide_input=True) if sys.stdin.isatty() else sys.stdin.readline()
    route = Route("PUT", "/v1/webhook", Webhook, parse(WebhookRequest, {"url": url}))
    _describe(ask(route, project_webhook.set_webhook, project))


@app.command("test")
def try_command(project: AskedProject = None) -> None:
    """Post a test alert to the project's webhook."""
    ask(Route("POST", "/v1/webhook/test", Webhook), project_webhook.try_webhook, project)
    say("The webhook took the test alert.")


@app.command()
def remove(project: AskedProject = None) -> None:
    """Remove the project's own webhook."""
    _describe(ask(Route("DELETE", "/v1/webhook", Webhook), project_webhook.remove_webhook, project))


def _describe(webhook: Webhook) -> None:
    say(f"The alerts of the project {webhook.project!r} are posted {_WHERE[webhook.source]}.")
