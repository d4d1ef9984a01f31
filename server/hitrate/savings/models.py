"""What is asked of the savings, and what they show."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import NamedTuple

from hitrate.domain.fields import Reply
from hitrate.domain.filters import PeriodFilter
from hitrate.reports.models.actions import EstimatedEscapes


class SavingsQuery(PeriodFilter):
    pass


class Routed(NamedTuple):
    """Where some decisions went. `Figures` explains the fields."""

    decisions: int = 0
    historical: int = 0
    automated: int = 0
    automated_but_seen: int = 0
    automated_but_owed: int = 0
    spot_checks: int = 0
    reviews: int = 0
    unchecked_reviews: int = 0
    refused: int = 0

    @classmethod
    def total(cls, parts: Iterable["Routed"]) -> "Routed":
        return cls(*map(sum, zip(*parts, strict=True)))

    @property
    def saved(self) -> int:
        return self.automated - self.automated_but_seen

    @property
    def seen_by_people(self) -> int:
        return self.decisions - self.historical - self.saved


class Money(Reply):
    """The gain of the right automated decisions, less the loss of the wrong ones, in the unit of `costs`."""

    value: float
    ci_low: float
    """With ci_high, what the ends of the interval of the escapes give."""
    ci_high: float


class Figures(Reply):
    """`decisions` is `historical` + `saved` + `seen_by_people`."""

    decisions: int
    historical: int
    """Imported or replayed. The policy did not route them, so they saved nothing."""
    automated: int
    """Those that really got `auto`, by a proof or a pin."""
    automated_but_seen: int
    """Of the automated, those that a person approved, rejected or edited all the same."""
    automated_but_owed: int
    """Of the automated, those that owe an outcome. If a person has to supply it, that work was not saved."""
    saved: int
    """`automated` less `automated_but_seen`."""
    share_saved: float | None
    """Of the decisions that are not historical."""
    seen_by_people: int
    """Those left to people: the next four, and `automated_but_seen`."""
    spot_checks: int
    reviews: int
    """The others that got `review` or `review_elevated`, and owe an outcome."""
    unchecked_reviews: int
    """Those that got one of the two and owe no outcome, under `sample`. They still needed a person."""
    refused: int
    known_escapes: int
    """The automated decisions that are known to be wrong."""
    escapes: EstimatedEscapes | None
    """`null` while there is nothing to estimate from."""
    expected_hit_rate: float | None
    """What the calibrators expect of the decisions that have no outcome."""
    expected_n: int
    """How many decisions that covers."""
    hours_saved: float | None
    """`saved` times `review_minutes`. `null` without that rule."""
    hours_spent: float | None
    """`seen_by_people` times `review_minutes`."""
    money: Money | None
    """`null` without the rule `costs`, or without `escapes`."""


class WeekSavings(Figures):
    week: date
    """Its Monday, in UTC."""


class CategorySavings(Figures):
    category: str
    weeks: list[WeekSavings]


class Savings(Figures):
    """The figures of all the categories together. Hours and money cover the categories that have the rules."""

    since: datetime | None
    """When the figures begin. `null` if they begin with the first decision."""
    complete: bool
    """False if no `since` was asked for and the ledger is large, so that only the latest decisions were counted."""
    weeks: list[WeekSavings]
    categories: list[CategorySavings]
    without_review_minutes: list[str]
    """The categories that the hours leave out."""
    without_costs: list[str]
    """The categories that the money leaves out."""
