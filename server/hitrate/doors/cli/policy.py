"""`hitrate policy`: show it, change it, restart proofs, and look at the calibrators."""

import json
from typing import Annotated, Any

import typer

from hitrate.domain.errors import Invalid
from hitrate.domain.fields import parse
from hitrate.doors.cli.options import AsJson, AskedProject, ask, with_query
from hitrate.doors.cli.output import print_json, say
from hitrate.doors.cli.policy_output import print_calibrators, print_dry_run, print_policy, print_rules
from hitrate.doors.cli.remote import Route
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


def _text(description: str) -> Any:
    return typer.Option(help=description)


@policy_app.command("set")
def set_rules(
    category: Annotated[str | None, _text("Change this category's rules, and not the project's.")] = None,
    spec: Annotated[str | None, _text("The bin spec whose bins are proven.")] = None,
    max_error: Annotated[float | None, _text("The error rate that a bin must be proven to stay within.")] = None,
    gain: Annotated[float | None, _text("What a right decision gains. With --loss, derives max_error.")] = None,
    loss: Annotated[float | None, _text("What a wrong decision loses.")] = None,
    auto_above: Annotated[float | None, _text("The calibrated chance above which auto is considered.")] = None,
    review_from: Annotated[float | None, _text("The least calibrated chance that gets review.")] = None,
    review_elevated_from: Annotated[float | None, _text("The least that is not refused.")] = None,
    min_outcomes: Annotated[int | None, _text("Outcomes needed before scores are calibrated.")] = None,
    outcome_due: Annotated[str | None, _text("When a missing outcome counts as a miss, such as 14d or 6h.")] = None,
    calibrator: Annotated[str | None, _text("isotonic, platt, temperature or prior.")] = None,
    base_rate: Annotated[float | None, _text("For prior: the true share of hits.")] = None,
    training_rate: Annotated[float | None, _text("For prior: the share of hits in training.")] = None,
    coverage: Annotated[float | None, _text("The chance that a conformal set holds the right option.")] = None,
    allow_auto: Annotated[bool | None, _text("Whether auto may be given at all.")] = None,
    pin: Annotated[list[str] | None, _text("LO=ACTION or LO=ACTION@JUDGE. Repeat it; it replaces all pins.")] = None,
    spot_check: Annotated[float | None, _text("The share of would-be auto decisions that people check.")] = None,
    sample: Annotated[float | None, _text("The share of the other decisions that owe an outcome.")] = None,
    choice: Annotated[
        list[str] | None,
        _text("NAME=review bars it from auto, and NAME=0.01 is its max_error. Repeat it; it replaces all."),
    ] = None,
    review_minutes: Annotated[float | None, _text("How long a person takes to review one decision.")] = None,
    grades: Annotated[str | None, _text("A JSON list of the graders whose grades become the outcome.")] = None,
    reset: Annotated[list[str] | None, _text("A rule, such as pins, to put back to its inherited value.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what the rules would have automated.")] = False,
    project: AskedProject = None,
    as_json: AsJson = False,
) -> None:
    """Change some rules, and leave the rest as they are."""
    changes = _given(
        spec=spec,
        max_error=max_error,
        costs=_given(gain=gain, loss=loss) or None,
        thresholds=_given(auto=auto_above, review=review_from, review_elevated=review_elevated_from) or None,
        min_outcomes=min_outcomes,
        outcome_due=outcome_due,
        calibrator=calibrator,
        base_rate=base_rate,
        training_rate=training_rate,
        coverage=coverage,
        allow_auto=allow_auto,
        pins=[_pin(text) for text in pin] if pin else None,
        spot_check=spot_check,
        sample=sample,
        choices=_choices(choice) if choice else None,
        review_minutes=review_minutes,
        grades=None if grades is None else _grades(grades),
    )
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


def _given(**values: object) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}


def _choices(texts: list[str]) -> dict[str, dict[str, object]]:
    choices: dict[str, dict[str, object]] = {}
    for text in texts:
        name, _, rule = text.rpartition("=")
        try:
            choices.setdefault(name, {}).update(
                {"allow_auto": False} if rule == "review" else {"max_error": float(rule)}
            )
        except ValueError:
            raise Invalid("--choice takes a name and review or a max_error: legal=review, merge=0.01.") from None
    return choices


def _grades(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError as error:
        raise Invalid(f"--grades takes a JSON list, and this is not JSON: {error}.") from None


def _pin(text: str) -> dict[str, object]:
    lo, _, rest = text.partition("=")
    action, _, judge = rest.partition("@")
    try:
        return _given(lo=float(lo), action=action, judge=judge or None)
    except ValueError:
        raise Invalid("--pin takes a bin's lower edge and an action, such as 0.9=review.") from None


@policy_app.command()
def restart(
    category: Annotated[str, typer.Option(help="The category whose proofs start again.")],
    judge: Annotated[str | None, _text("Only this judge's.")] = None,
    lo: Annotated[float | None, _text("Only the bin with this lower edge.")] = None,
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
