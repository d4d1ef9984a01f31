"""The fields of the policy's form: their names, their labels, and the text that they show for a set of rules."""

import csv
import io
from typing import NamedTuple

from hitrate.policy.rules import Rules, write_due

Row = dict[str, str]


class RuleField(NamedTuple):
    label: str
    help: str = ""
    group: str = ""
    """The rule that the field is a part of, if it is not a rule itself."""
    is_number: bool = True


class RuleList(NamedTuple):
    """A rule that is a list, with a row of fields for each entry."""

    label: str
    row: str
    """What one row is called. Its fields are named as in `pin_0_lo`."""
    parts: dict[str, str]
    """The label of each field in a row."""


FIELDS = {
    "max_error": RuleField("Most error allowed", "A bin must be proven to err less."),
    "gain": RuleField("Or: gain when right", "With the loss, sets the error allowed.", "costs"),
    "loss": RuleField("And loss when wrong", "In the same unit as the gain.", "costs"),
    "spec": RuleField("Bins to prove", is_number=False),
    "outcome_due": RuleField("Outcomes are due in", "Later, a proof counts a miss.", is_number=False),
    "allow_auto": RuleField("Allow auto", "No withholds it, even if proven.", is_number=False),
    "spot_check": RuleField("Share of auto to spot-check", "These get review instead."),
    "sample": RuleField("Share of the rest to check", "These owe an outcome."),
    "review_minutes": RuleField("Minutes for one review", "Turns savings into hours."),
    "auto": RuleField("Candidate for auto above", "It still needs its proof.", "thresholds"),
    "review": RuleField("Review from", "", "thresholds"),
    "review_elevated": RuleField("Elevated review from", "Below this, refuse.", "thresholds"),
    "calibrator": RuleField("Curve", is_number=False),
    "min_outcomes": RuleField("Outcomes needed", "Until then, all is reviewed."),
    "coverage": RuleField("Conformal coverage", "How often a set holds the answer."),
    "base_rate": RuleField("True share of hits", "For the prior curve."),
    "training_rate": RuleField("Share of hits in training", "For the prior curve."),
}
LISTS = {
    "pins": RuleList("Pins", "pin", {"lo": "Bin’s lower edge", "action": "Action", "judge": "Judge"}),
    "choices": RuleList(
        "Rules for single choices",
        "choice",
        {"name": "Choice", "allow_auto": "May get auto", "max_error": "Own error limit"},
    ),
    "grades": RuleList(
        "Graders",
        "grader",
        {
            "name": "Grader",
            "hit_from": "A hit from",
            "hit_to": "A hit up to",
            "hit_labels": "Hit labels",
            "miss_labels": "Miss labels",
            "earns": "Gives outcomes",
        },
    ),
}


def texts_of(rules: Rules) -> dict[str, str]:
    """Return the value of each field under `rules`, as text."""
    values = dict(rules) | dict(rules.thresholds) | dict(rules.costs or {})
    values |= {"outcome_due": write_due(rules.outcome_due), "allow_auto": "yes" if rules.allow_auto else "no"}
    return {name: _text(values.get(name)) for name in FIELDS}


def rows_of(rules: Rules) -> dict[str, list[Row]]:
    """Return the rows of each list under `rules`, as text."""
    entries = {
        "pins": [dict(pin) for pin in rules.pins],
        "choices": [dict(own, name=name) for name, own in rules.choices.items()],
        "grades": [dict(rule) for rule in rules.grades],
    }
    return {
        name: [{part: _text(entry[part]) for part in shape.parts} for entry in entries[name]]
        for name, shape in LISTS.items()
    }


def row_words(name: str, row: Row) -> str:
    """Describe one row of the list `name`."""
    return ", ".join(f"{label.lower()}: {row[part]}" for part, label in LISTS[name].parts.items() if row[part])


def read_number(text: str) -> int | float | str | None:
    """Read a field as a number. Text that is no number is passed on, to be refused with its field named."""
    try:
        value = float(text)
    except ValueError:
        return text or None
    return int(value) if value.is_integer() else value


def read_labels(text: str) -> list[str] | str:
    """Read labels that are parted by commas, where one that holds a comma is in double quotes."""
    try:
        return [label.strip() for label in next(csv.reader([text], skipinitialspace=True)) if label.strip()]
    except csv.Error:
        return text


def one_line(text: str) -> str:
    """Return text as a browser sends it back from a field, without the spaces around it."""
    return text.replace("\r", "").replace("\n", "").strip()


def _text(value: object) -> str:
    if isinstance(value, list):
        line = io.StringIO()
        csv.writer(line).writerow(value)
        return one_line(line.getvalue())
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    # A row's flags are true unless set, so that a new row is wholly blank.
    return "" if value is None or value is True else "no" if value is False else one_line(str(value))
