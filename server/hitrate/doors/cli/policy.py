"""`hitrate policy`: show it, change it, restart proofs, and look at the calibrators."""

from typing import Annotated

import typer

from hitrate.domain.errors import Invalid
from hitrate.domain.fields import parse
from hitrate.doors.cli.options import AsJson, AskedProject, ask, with_query
from hitrate.doors.cli.output import print_json, say
from hitrate.doors.cli.policy_output import print_calibrators, print_dry_run, print_policy, print_rules
from hitrate.doors.cli.remote import Route
from hitrate.doors.cli.rule_flags import with_rule_flags
from hitrate.policy.change import put_policy, restart_proofs
from hitrate.policy.list_calibrators import list_calibrators
from hitrate.policy.models import Calibrators, PolicyView
from hitrate.policy.read import get_policy
from hitrate.policy.rules import PolicyQuery, PolicyRequest, RestartRequest, RuleChanges

app = typer.Typer()
policy_app = typer.Typer()
app.add_typer(policy_app, name="policy")


@policy_app.callback(invoke_without_command=True)
@with_query(PolicyQuery)
def show(*, context: typer.Context, query: PolicyQuery, project: AskedProject = None, as_json: AsJson = False) -> None:
    """Show the rules, and how far each bin is from auto."""
    if context.invoked_subcommand is not None:
        if query.model_fields_set or as_json or project is not None:
            raise Invalid(f"Put the flags after `hitrate policy {context.invoked_subcommand}`.")
        return
    view = ask(Route("GET", "/v1/policy", PolicyView, query), get_policy, project)
    (print_json if as_json else print_policy)(view)


@policy_app.command("set")
@with_rule_flags
def set_rules(
    *,
    changes: dict[str, object],
    category: Annotated[str | None, typer.Option(help="Change this category's rules, and not the project's.")] = None,
    reset: Annotated[
        list[str] | None, typer.Option(help="A rule, such as pins, to put back to its inherited value.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what the rules would have automated.")] = False,
    project: AskedProject = None,
    as_json: AsJson = False,
) -> None:
    """Change some rules, and leave the rest as they are."""
    for name in (name.replace("-", "_") for name in reset or ()):
        if name not in RuleChanges.model_fields:
            raise Invalid(f"--reset takes one of {', '.join(RuleChanges.model_fields)}.")
        changes.setdefault(name, None)
    if not changes and not dry_run:
        raise Invalid("Name a rule to change, such as --max-error 0.02. `hitrate policy set --help` lists them.")
    request = parse(PolicyRequest, {**changes, "category": category, "dry_run": dry_run})
    view = ask(Route("PUT", "/v1/policy", PolicyView, request), put_policy, project, makes=not dry_run)
    (print_json if as_json else _print_change)(view)


def _print_change(view: PolicyView) -> None:
    print_rules(view)
    if view.dry_run is not None:
        print_dry_run(view.dry_run)


@policy_app.command()
def restart(
    category: Annotated[str, typer.Option(help="The category whose proofs start again.")],
    judge: Annotated[str | None, typer.Option(help="Only this judge's.")] = None,
    lo: Annotated[float | None, typer.Option(help="Only the bin with this lower edge.")] = None,
    project: AskedProject = None,
    as_json: AsJson = False,
) -> None:
    """Start proofs again from the next decision, say after a week of trial calls."""
    request = parse(RestartRequest, {"category": category, "judge": judge, "lo": lo})
    view = ask(Route("POST", "/v1/policy/restarts", PolicyView, request), restart_proofs, project)
    if as_json:
        print_json(view)
    else:
        say(f"Restarted in {len(view.series):,} series. These proofs will read only the decisions to come.")


@policy_app.command()
@with_query(PolicyQuery)
def calibrators(*, query: PolicyQuery, project: AskedProject = None, as_json: AsJson = False) -> None:
    """Show each fitted curve and its quality out of sample. --json exports them, with earlier versions."""
    result = ask(Route("GET", "/v1/policy/calibrators", Calibrators, query), list_calibrators, project)
    (print_json if as_json else print_calibrators)(result)
