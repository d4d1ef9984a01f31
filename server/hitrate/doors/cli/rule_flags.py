"""The flags that change the policy's rules."""

import inspect
import json
from typing import Annotated, Any

import typer

from hitrate.domain.errors import Invalid
from hitrate.doors.cli.options import Command, with_flags


def _text(description: str) -> Any:
    return typer.Option(help=description, rich_help_panel="The rules")


def _rule_changes(
    *,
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
) -> dict[str, object]:
    return _given(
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


def with_rule_flags(command: Command) -> Command:
    """Give a command a flag for each rule, and pass it those that were given as `changes`."""
    return with_flags(command, "changes", list(inspect.signature(_rule_changes).parameters.values()), _rule_changes)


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
