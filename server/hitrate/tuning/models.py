"""What `hitrate judge tune` is asked, and what it reports."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from hitrate.domain.fields import Reply, Time
from hitrate.domain.filters import CategoryFilter
from hitrate.domain.tunings import Method

LEAST_OF_EACH = 20
"""The fewest hits, and the fewest misses, that tuning needs."""


class TuneQuery(CategoryFilter):
    since: Time | None = None
    """Use only decisions made at or after this time."""
    limit: Annotated[int, Field(ge=2 * LEAST_OF_EACH, le=5_000)] = 1_000
    """Use at most this many questions, the newest."""


class Trial(Reply):
    """How one method did on the held-out half."""

    method: Method
    layer: int
    strength: float | None
    """For a direction: the multiple of the difference of means that is added."""
    hit_rate: float
    auroc: float | None
    """`null` if it has fewer than two hits or two misses."""
    gain: float | None
    """Its AUROC less the untuned judge's."""
    ci_low: float | None
    ci_high: float | None
    better: bool
    """Whether the whole interval is above 0, and its hit rate is no lower."""


class TuneResult(Reply):
    judge: str
    """The untuned judge, with its fingerprint."""
    fitted: int
    held_out: int
    too_long: int
    """Questions left out because they are past the model's context."""
    hit_rate: float
    auroc: float
    """The untuned judge's, on the held-out half."""
    level: float
    """The confidence level of each trial's interval."""
    trials: list[Trial]
    saved: str | None = None
    """The new judge with its fingerprint, if a method was better."""
    saved_method: Method | None = None
    expires_at: datetime | None = None
    """When retention will erase the first question that it was fitted to, and so withdraw it."""
