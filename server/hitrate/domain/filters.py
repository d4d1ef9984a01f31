"""What every list of decisions shares: its filters, and its order in time."""

from datetime import datetime
from typing import NamedTuple

from hitrate.domain.fields import Name, Request, Time
from hitrate.domain.rows import Action


class DecisionFilter(Request):
    category: Name | None = None
    judge: Name | None = None
    action: Action | None = None
    trace: Name | None = None
    since: Time | None = None
    """Only decisions made at or after this time."""
    until: Time | None = None
    """Only decisions made before this time."""


class Moment(NamedTuple):
    """A decision's place in time. Of two that were made together, the one stored later is the newer."""

    decided_at: datetime
    seq: int
