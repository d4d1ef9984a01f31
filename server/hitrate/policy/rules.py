"""The policy's rules, and how a request changes them."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from hitrate.domain import limits
from hitrate.domain.choices import key_of_choice
from hitrate.domain.digests import digest
from hitrate.domain.fields import Flag, Name, Reply, Request, Score
from hitrate.domain.filters import JudgeFilter
from hitrate.domain.grades import GradeRule, GradeRules
from hitrate.domain.marks import SHORTEST_DUE
from hitrate.domain.rows import Action
from hitrate.domain.specs import DECILES
from hitrate.policy.calibrator import CalibratorKind

LAPSE = timedelta(days=30)
"""A proof lapses after this long with no outcome."""
LEAST_MAX_ERROR = 1e-6
_LONGEST_DUE = timedelta(days=3650)
_MOST_LIKE_DAYS = 365
_SECONDS = {"seconds": 1, "minutes": 60, "hours": 3_600, "days": 86_400, "weeks": 604_800}
_MOST_PINS = 10 * limits.BINS
_MOST_CHOICES = 1_000
_MOST_OWN_PROOFS = 20
_LEAST_CHANCE = 1e-4
PROOF_METHOD = "bands"
"""Begins each `proof_rules_key`, so that proofs which were stored by another method are worked out again."""


def _check_open(value: float) -> float:
    if not LEAST_MAX_ERROR <= value <= 1 - LEAST_MAX_ERROR:
        raise ValueError("must be a number between 0 and 1, and at least a millionth from each")
    return value


def _read_due(value: object, read: ValidatorFunctionWrapHandler) -> object:
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 < value <= _MOST_LIKE_DAYS:
        raise ValueError(f"could be days or seconds. Give its unit, as in {value:g}d or {value:g}s")
    if isinstance(value, str) and (short := re.fullmatch(r"\s*(\d{1,9}(?:\.\d+)?)\s*([a-zA-Z]+)\s*", value)):
        units = [seconds for unit, seconds in _SECONDS.items() if unit.startswith(short[2].lower())]
        value = float(short[1]) * units[0] if units else value
    with suppress(ValidationError):
        if not isinstance(value, bool):
            return read(value)
    raise ValueError("must be a length of time, such as 14d, 6h or PT30M")


def write_due(time: timedelta) -> str:
    """Writes a length of time as `outcome_due` takes it, in the largest unit that fits."""
    seconds = time.total_seconds()
    unit = next((unit for unit in ("days", "hours", "minutes") if seconds % _SECONDS[unit] == 0), "seconds")
    return f"{seconds / _SECONDS[unit]:.15g}{unit[0]}"


def _check_due(value: timedelta) -> timedelta:
    if not SHORTEST_DUE <= value <= _LONGEST_DUE:
        raise ValueError(f"must be from 1 second to {_LONGEST_DUE.days:,} days")
    return value


def _check_chance(value: float) -> float:
    if value < _LEAST_CHANCE:
        raise ValueError(f"must be a share from {_LEAST_CHANCE:g} to 1")
    return value


def _check_spot_check(value: float) -> float:
    if 0 < value < _LEAST_CHANCE or value == 1:
        raise ValueError(f"must be 0, or a share from {_LEAST_CHANCE:g} to below 1. To review all, turn allow_auto off")
    return value


Share = Annotated[Score, AfterValidator(_check_open)]
Due = Annotated[timedelta, WrapValidator(_read_due), AfterValidator(_check_due)]
Amount = Annotated[float, Field(strict=True, gt=0, le=1e15, allow_inf_nan=False)]


class Thresholds(Request):
    """Cuts in `calibrated`. Below the lowest, the action is `refuse`."""

    auto: Score = 0.85
    """Above this, a decision is a candidate for `auto`."""
    review: Score = 0.65
    """From this up, `review`."""
    review_elevated: Score = 0.45
    """From this up, `review_elevated`."""


class ThresholdChanges(Request):
    """Cuts to set. One that is left out stays as it is, and `null` goes back to the inherited value."""

    auto: Score | None = None
    """Above this, a decision is a candidate for `auto`."""
    review: Score | None = None
    """From this up, `review`."""
    review_elevated: Score | None = None
    """From this up, `review_elevated`."""


class Costs(Request):
    """In any one unit. Acting alone breaks even at an error rate of gain / (gain + loss)."""

    gain: Amount
    """What a right decision gains."""
    loss: Amount
    """What a wrong one loses."""

    @property
    def max_error(self) -> float:
        return self.gain / (self.gain + self.loss)


class Pin(Request):
    """A bin's action, fixed by hand."""

    lo: Score
    """The bin's lower edge."""
    hi: Score | None = None
    """Its upper edge, which is filled in if left out."""
    action: Action
    judge: Name | None = None
    """Pin it for this judge alone. Without it the pin holds for every judge, future ones too."""


class ChoiceRules(Request):
    """The rules of one choice."""

    allow_auto: Flag = True
    """False withholds `auto` from the choice, and leaves its decisions out of every proof."""
    max_error: Share | None = None
    """Gives the choice a proof of its own, at this error rate."""


def _check_choices(choices: dict[str, ChoiceRules]) -> dict[str, ChoiceRules]:
    if len({key_of_choice(name) for name in choices}) < len(choices):
        raise ValueError("names one choice twice, in different spellings")
    if sum(rules.max_error is not None for rules in choices.values()) > _MOST_OWN_PROOFS:
        raise ValueError(f"is past the limit of {_MOST_OWN_PROOFS} choices with a max_error of their own")
    return choices


Choices = Annotated[dict[Name, ChoiceRules], Field(max_length=_MOST_CHOICES), AfterValidator(_check_choices)]


class RuleChanges(Request):
    """Rules to set. One that is left out stays as it is, and `null` goes back to the inherited value."""

    spec: Name | None = None
    """The bin spec whose bins are proven."""
    max_error: Share | None = None
    """The error rate that a bin must be proven to stay within."""
    costs: Costs | None = None
    """Derives max_error. Send one or the other."""
    thresholds: ThresholdChanges | None = None
    min_outcomes: Annotated[int, Field(strict=True, ge=1, le=10**9)] | None = None
    """Outcomes needed before scores are calibrated."""
    outcome_due: Due | None = None
    """How long a proof waits for an outcome before it counts a miss: `14d`, `6h`, `90s` or `PT30M`."""
    calibrator: CalibratorKind | None = None
    base_rate: Share | None = None
    """For the `prior` calibrator: the true share of hits. The observed share is used without it."""
    training_rate: Share | None = None
    """For the `prior` calibrator: the share of hits in the judge's rebalanced training data."""
    coverage: Share | None = None
    """The chance that a conformal set holds the right option."""
    allow_auto: Flag | None = None
    """False withholds `auto`, pinned or proven."""
    pins: Annotated[list[Pin], Field(max_length=_MOST_PINS)] | None = None
    """Replaces the whole list."""
    spot_check: Annotated[Score, AfterValidator(_check_spot_check)] | None = None
    """The share of would-be `auto` decisions that get `review` instead. With 0, they owe outcomes like the rest."""
    sample: Annotated[Score, AfterValidator(_check_chance)] | None = None
    """The share of the decisions that would not get `auto` that owe an outcome."""
    choices: Choices | None = None
    """Rules for single choices, by the option's id or else its text. Replaces them all."""
    review_minutes: Amount | None = None
    """How long a person takes to review one decision."""
    grades: GradeRules | None = None
    """The graders whose grades become the outcome, the first present winning. Replaces the whole list."""


class PolicyRequest(RuleChanges):
    """A change to the policy. A rule that is left out stays as it is, and `null` goes back to the inherited value."""

    category: Name | None = None
    """Change this category's rules. Without it, the project's rules, which categories inherit."""
    dry_run: Flag = False
    """Store nothing, and show what these rules would have automated."""
    expected_version: Annotated[int, Field(strict=True, ge=0)] | None = None
    """The `version` that you read. If the policy is at another, the change is refused as a `conflict`."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.costs is not None:
            if self.max_error is not None:
                raise ValueError("Send max_error or costs, but not both")
            if not LEAST_MAX_ERROR <= self.costs.max_error <= 1 - LEAST_MAX_ERROR:
                raise ValueError("costs must have a gain and a loss within a million times each other")
        return self


class Rules(Reply):
    """The rules in force for a category."""

    spec: str = DECILES.name
    max_error: float = 0.05
    costs: Costs | None = None
    """What max_error was derived from, if it was."""
    thresholds: Thresholds = Thresholds()
    min_outcomes: int = 50
    outcome_due: timedelta = timedelta(days=14)
    calibrator: CalibratorKind = "isotonic"
    base_rate: float | None = None
    training_rate: float = 0.5
    coverage: float = 0.9
    allow_auto: bool = True
    pins: list[Pin] = []
    spot_check: float = 0.1
    sample: float = 1.0
    choices: dict[str, ChoiceRules] = {}
    review_minutes: float | None = None
    grades: list[GradeRule] = []

    @cached_property
    def barred_choices(self) -> frozenset[int]:
        """The keys of the choices that may not have `auto`."""
        return frozenset(key_of_choice(name) for name, rules in self.choices.items() if not rules.allow_auto)

    @cached_property
    def own_max_errors(self) -> dict[int, float]:
        """The `max_error` of each choice that has a proof of its own, by its key."""
        own = {key_of_choice(name): rules.max_error for name, rules in self.choices.items() if rules.allow_auto}
        return {key: max_error for key, max_error in sorted(own.items()) if max_error is not None}

    @cached_property
    def choice_names(self) -> dict[int, str]:
        """The name of each choice that is barred or has a proof of its own, by its key."""
        keys = {key_of_choice(name): name for name in self.choices}
        return {key: name for key, name in keys.items() if key in self.barred_choices or key in self.own_max_errors}

    @cached_property
    def _choices_key(self) -> str:
        return f" {digest(repr((sorted(self.barred_choices), self.own_max_errors)))}" if self.choice_names else ""

    @property
    def proof_rules_key(self) -> str:
        """Names the rules that a proof depends on. When they change, it is worked out again."""
        return f"{PROOF_METHOD} {self.max_error!r} {self.outcome_due.total_seconds()!r} {self.spec}{self._choices_key}"

    @property
    def fit_rules_key(self) -> str:
        """Names the rules that a calibrator depends on. When they change, it is fitted again."""
        rates = f"{self.base_rate!r} {self.training_rate!r} {self.coverage!r}"
        return f"{self.calibrator} {rates} {self.spec}{self._choices_key}"

    def pinned(self, lo: float, judge: str | None) -> Action | None:
        """Returns the action pinned on the bin that begins at `lo`. A judge's own pin comes before one for all."""
        actions = {pin.judge: pin.action for pin in self.pins if pin.lo == lo}
        return actions.get(judge) or actions.get(None)


Overrides = dict[str, Any]
"""The rules that were set at one level, as JSON."""


@dataclass(frozen=True, slots=True)
class Policy:
    """One version of a project's policy. Version 0 is the defaults, which every project starts with."""

    version: int
    project_rules: Overrides
    category_rules: dict[str, Overrides]
    created_at: datetime | None = None
    token_name: str | None = None

    def rules(self, category: str | None) -> Rules:
        """Returns the rules in force: the category's overrides over the project's, over the defaults."""
        overrides = self.category_rules.get(category or "", {})
        thresholds = self.project_rules.get("thresholds", {}) | overrides.get("thresholds", {})
        return Rules.model_validate(self.project_rules | overrides | {"thresholds": thresholds})


DEFAULT_POLICY = Policy(0, {}, {})


class RestartRequest(Request):
    """Which proofs to start again. They will read only the decisions that come after."""

    category: Name
    judge: Name | None = None
    """Without it, every judge of the category."""
    lo: Score | None = None
    """The lower edge of one bin. Without it, every bin."""


class PolicyQuery(JudgeFilter):
    pass
