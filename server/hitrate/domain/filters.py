"""The filters that queries share, each of which adds to the one before, and the order of decisions in time."""

from datetime import datetime
from typing import NamedTuple

from hitrate.domain.fields import Name, Request, Time
from hitrate.domain.rows import Action


class CategoryFilter(Request):
    category: Name | None = None
    """Only this category."""


class JudgeFilter(CategoryFilter):
    judge: Name | None = None
    """Only this judge."""


class PeriodFilter(JudgeFilter):
    since: Time | None = None
    """Only decisions made at or after this time."""
    until: Time | None = None
    """Only decisions made before this time."""


class DecisionFilter(PeriodFilter):
    action: Action | None = None
    trace: Name | None = None


class Moment(NamedTuple):
    """A decision's place in time. Of two that were made together, the one stored later is the newer."""

    decided_at: datetime
    seq: int
