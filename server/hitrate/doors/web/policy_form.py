"""The policy's rules as the fields of a form, and back."""

from collections.abc import Mapping
from itertools import count, takewhile
from typing import Any

from hitrate.policy.rules import Costs, Rules, Thresholds, write_due

_WORDS = ("spec", "calibrator", "outcome_due")
_NUMBERS = ("max_error", "min_outcomes", "coverage", "base_rate", "training_rate")
_PIN_PARTS = ("lo", "action", "judge")


def fields_of(rules: Rules) -> dict[str, str]:
    """Return the text that each of the form's fields shows for `rules`."""
    values: dict[str, object] = {name: getattr(rules, name) for name in (*_WORDS, *_NUMBERS)} | dict(rules.thresholds)
    values |= {name: rules.costs and getattr(rules.costs, name) for name in Costs.model_fields}
    values |= {"outcome_due": write_due(rules.outcome_due), "allow_auto": "yes" if rules.allow_auto else "no"}
    for index, pin in enumerate(rules.pins):
        values |= {f"pin_{index}_{part}": getattr(pin, part) for part in _PIN_PARTS}
    return {name: _text(value) for name, value in values.items()}


def changes_in(form: Mapping[str, str], rules: Rules) -> dict[str, Any]:
    """Return the form's changes to `rules`.

    What is unchanged is left out, so that a category goes on inheriting it. A blank field inherits again.
    """
    old = fields_of(rules)
    new = {name: form.get(name, value).strip() for name, value in old.items()}
    changed = {name for name in old if number(new[name]) != number(old[name])}
    changes: dict[str, Any] = {name: new[name] or None for name in _WORDS if new[name] != old[name]}
    changes |= {name: number(new[name]) for name in _NUMBERS if name in changed}
    if "allow_auto" in changed:
        changes["allow_auto"] = {"yes": True, "no": False, "": None}.get(new["allow_auto"], new["allow_auto"])
    for group, model, whole in (("thresholds", Thresholds, False), ("costs", Costs, True)):
        if not changed.isdisjoint(model.model_fields):
            sent = {name: number(new[name]) for name in model.model_fields if whole or name in changed}
            changes[group] = sent if any(new[name] for name in model.model_fields) else None
    if "pin_0_lo" in form and (pins := _pins(form)) != _pins(old):
        changes["pins"] = pins
    return changes


def number(text: str) -> int | float | str | None:
    """Read a field as a number. Text that is no number is passed on, to be refused with its field named."""
    try:
        value = float(text)
    except ValueError:
        return text or None
    return int(value) if value.is_integer() else value


def pin_rows(fields: Mapping[str, str]) -> list[dict[str, str]]:
    """Return the form's rows of pins that have an action."""
    indexes = takewhile(lambda index: f"pin_{index}_lo" in fields, count())
    rows = [{part: fields.get(f"pin_{index}_{part}", "") for part in _PIN_PARTS} for index in indexes]
    return [row for row in rows if row["action"]]


def _pins(fields: Mapping[str, str]) -> list[dict[str, object]]:
    return [{**row, "lo": number(row["lo"]), "judge": row["judge"] or None} for row in pin_rows(fields)]


def _text(value: object) -> str:
    return "" if value is None else repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
