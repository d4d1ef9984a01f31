"""A release gate: what is asserted, and what the record says of it."""

from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from hitrate.domain.fields import Name, Reply
from hitrate.domain.filters import PeriodFilter
from hitrate.domain.specs import DECILES

CheckStatus = Literal["pass", "fail", "insufficient"]
Bound = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False)]


class CheckQuery(PeriodFilter):
    """Thresholds hold for each table of the category and judge. At least one, or `against`, is needed."""

    judge: Name | None = None
    """Check only this judge. Its fingerprint may be left out if it has only one."""
    version: Name | None = None
    """Check only this version. With against, it chooses among the new judge's decisions."""
    min_hit_rate: Bound | None = None
    """The hit rate must be shown to be at least this."""
    max_ece: Bound | None = None
    """The expected calibration error must be at most this."""
    require_auto: bool = False
    """At least one bin must be proven and get auto."""
    min_auto_share: Bound | None = None
    """At least this share of the decisions must lie in bins that are proven and get auto."""
    against: Name | None = None
    """The judge must be shown to be no worse than this one, on the questions that both answered."""
    against_version: Name | None = None
    """With against: compare with only this version of it. The two judges may then be the same."""
    margin: Bound = 0.02
    """With against: how far below the old hit rate still counts as no worse."""
    min_outcomes: Annotated[int, Field(ge=1, le=10**9)] = 50
    """With fewer outcomes or pairs than this, nothing passes."""
    spec: Name = DECILES.name
    """The bin spec for the hit rate and the ECE."""

    @property
    def asks_of_auto(self) -> bool:
        return self.require_auto or self.min_auto_share is not None

    @property
    def has_thresholds(self) -> bool:
        return self.asks_of_auto or self.min_hit_rate is not None or self.max_ece is not None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.has_thresholds and self.against is None:
            raise ValueError("Say what to check: min_hit_rate, max_ece, require_auto, min_auto_share or against")
        if self.against is not None and self.judge is None:
            raise ValueError("against needs judge, the new one to compare with it")
        if self.against_version is not None and self.against is None:
            raise ValueError("against_version needs against, the judge that it is a version of")
        return self


class Pairs(NamedTuple):
    """The questions of one weight on which two judges can be compared."""

    n: int = 0
    """Those that both have an outcome for."""
    wins: int = 0
    """Of the n, those that only the new judge got right."""
    losses: int = 0
    unpaired: int = 0
    """Not among the n, though a replay could ask them."""
    unanswerable: int = 0
    """Not among the n: misses whose right answer is unknown."""
    possible_wins: int = 0
    """Not among the n: only one judge's choice was graded, and the new judge may be the only one that was right."""
    possible_losses: int = 0
    weight: float = 1.0
    """One over the chance that the decisions owed their outcomes."""


class Finding(Reply):
    check: Literal["hit_rate", "ece", "auto", "no_worse", "decisions"]
    status: CheckStatus
    category: str | None
    judge: str | None
    version: str | None = None
    n: int
    """The outcomes or pairs behind it."""
    value: float | None = None
    """The hit rate, the ECE, the share in proven bins, or the new judge's hit rate minus the old one's."""
    ci_low: float | None = None
    ci_high: float | None = None
    threshold: float | None = None
    text: str


class Check(Reply):
    status: CheckStatus
    """`fail` if any finding fails, else `insufficient` if any is, else `pass`."""
    findings: list[Finding]
