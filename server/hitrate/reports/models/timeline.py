"""Hit rates by the time of the decision."""

from datetime import datetime
from typing import Literal, NamedTuple

from hitrate.domain.bins import Rates
from hitrate.domain.fields import Reply

Unit = Literal["hour", "day", "week", "month", "year"]


class HourCount(NamedTuple):
    start: datetime
    weight: float
    n: int
    hits: int
    pending: int
    unchecked: int
    claimed: int
    """Of the `n`, those that have a confidence."""
    confidence: float
    """The sum of their confidences."""


class Period(Rates):
    start: datetime


class Timeline(Reply):
    """Hit rates by the time of the decision, in UTC. A period with no decision is left out."""

    unit: Unit
    periods: list[Period]
