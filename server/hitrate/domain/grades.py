"""Grades: what a grader sends, how one is kept, and the rule that reads it as a hit or a miss."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from hitrate.domain import limits
from hitrate.domain.choices import key_of_choice
from hitrate.domain.fields import Flag, Name, Reply, Request, Text, Time
from hitrate.domain.requests import Keyed

GradeResult = Literal["hit", "miss"]
Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
GRADE_TEXTS = ("label", "comment")
"""The fields of a `GradeRecord` that hold users' text."""
_LARGEST = 1e15
_MOST_RULES = 50
_Labels = Annotated[list[Name], Field(min_length=1, max_length=100)]
_HIT_LABELS = ("true", "yes", "pass", "correct", "right", "good", "up", "thumbs_up")
_MISS_LABELS = ("false", "no", "fail", "incorrect", "wrong", "bad", "down", "thumbs_down")


def _read_value(value: object) -> object:
    """Check a grade's value. A number that a form sent as text is a number."""
    if isinstance(value, str) and re.fullmatch(r"\s*-?[0-9]{1,15}(\.[0-9]+)?\s*", value):
        return float(value)
    if isinstance(value, int | float) and abs(value) <= _LARGEST:
        return value
    if isinstance(value, str) and value.strip() and len(value) <= limits.NAME_CHARACTERS and value.isprintable():
        return value
    raise ValueError(f"must be true or false, a number, or a label of up to {limits.NAME_CHARACTERS} characters")


class GradeRequest(Keyed):
    """One grader's view of a decision. It becomes the outcome only if the rule `grades` lists its name."""

    name: Name
    """The grader, such as `thumbs`, `stars` or `expert`. A decision has one current grade for each name."""
    value: Annotated[Flag | Number | Text, BeforeValidator(_read_value)]
    """A truth value, a number or a label."""
    comment: Annotated[Text, Field(max_length=limits.NOTE_CHARACTERS)] | None = None
    occurred_at: Time | None = None
    correction: Flag = False
    """True to replace an earlier grade of this name that differs. The earlier one stays in the history."""
    id: Name | None = None
    """Your own id for this report, new for each and the same in a retry. A retry then never undoes a later report."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._check_key()
        return self


@dataclass(slots=True)
class GradeRecord:
    """One report of a grade. Of those with one name, the last is current. Field names are column names."""

    seq: int
    position: int
    name: str
    truth: bool | None
    number: float | None
    label: str | None
    label_key: int | None
    """The `key_of_choice` of the label, so that a rule can read it after it is erased."""
    comment: str | None
    comment_digest: int | None
    occurred_at: datetime | None
    correction: bool
    id: str | None
    token_name: str
    received_at: datetime

    @property
    def value(self) -> bool | float | str | None:
        return next((value for value in (self.truth, self.number) if value is not None), self.label)


class GradeEntry(Reply):
    name: str
    value: bool | float | str | None
    """`null` for a label that is erased."""
    comment: str | None
    current: bool
    """False once a later grade of this name has replaced it."""
    occurred_at: datetime | None
    correction: bool
    id: str | None
    token_name: str
    received_at: datetime


def current_grades(history: Sequence[GradeRecord]) -> dict[str, GradeRecord]:
    """Return the last grade of each name."""
    return {grade.name: grade for grade in history}


def grade_entries(history: Sequence[GradeRecord]) -> list[GradeEntry]:
    """Return a decision's grades as callers see them, oldest first."""
    current = current_grades(history)
    return [
        GradeEntry(
            name=grade.name,
            value=grade.value,
            comment=grade.comment,
            current=current[grade.name] is grade,
            occurred_at=grade.occurred_at,
            correction=grade.correction,
            id=grade.id,
            token_name=grade.token_name,
            received_at=grade.received_at,
        )
        for grade in history
    ]


class GradeRule(Request):
    """How to read one grader. A truth value needs only the name."""

    name: Name
    hit_from: Number | None = None
    """A number is a hit from this up."""
    hit_to: Number | None = None
    """A number is a hit up to this, for a grader whose low numbers are good."""
    hit_labels: _Labels | None = None
    """The labels that are hits. Without it, plain words such as `pass` and `fail` are understood."""
    miss_labels: _Labels | None = None
    """The labels that are misses. Without it, every label that is not among hit_labels."""
    earns: Flag = True
    """False reads the grader for the report alone, so that it never becomes the outcome."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.hit_from is not None and self.hit_to is not None and self.hit_from > self.hit_to:
            raise ValueError("has a hit_from above its hit_to")
        if self.miss_labels and not self.hit_labels:
            raise ValueError("needs hit_labels beside miss_labels")
        if _keys(self.hit_labels or ()) & _keys(self.miss_labels or ()):
            raise ValueError("has a label in both hit_labels and miss_labels")
        return self

    def read(self, truth: bool | None, number: float | None, label_key: int | None) -> GradeResult | None:
        """Return what a grade says, or `None` if this rule does not say how to read it."""
        if truth is not None:
            return "hit" if truth else "miss"
        if number is not None:
            # A 1 is the best of 0 and 1, and the worst of five stars, so a number is never guessed at.
            if self.hit_from is None and self.hit_to is None:
                return None
            below = self.hit_from is not None and number < self.hit_from
            return "miss" if below or (self.hit_to is not None and number > self.hit_to) else "hit"
        if label_key in _keys(self.hit_labels or _HIT_LABELS):
            return "hit"
        if self.hit_labels and not self.miss_labels:
            return "miss"
        return "miss" if label_key in _keys(self.miss_labels or _MISS_LABELS) else None


def _keys(labels: Sequence[str]) -> set[int]:
    return set(map(key_of_choice, labels))


def _check_rules(rules: list[GradeRule]) -> list[GradeRule]:
    if len({rule.name for rule in rules}) < len(rules):
        raise ValueError("names one grader twice")
    return rules


GradeRules = Annotated[list[GradeRule], Field(max_length=_MOST_RULES), AfterValidator(_check_rules)]
