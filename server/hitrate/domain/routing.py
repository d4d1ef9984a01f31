"""The part of an answer that explains its action. It is stored with the decision, as it was then."""

from hitrate.domain.fields import Reply


class Evidence(Reply):
    """The record of the bin that the decision fell in, when it was made."""

    spec: str
    lo: float
    hi: float
    n: int
    sampled: bool = False
    """Whether only some of the bin's decisions owed an outcome, so that the rate is weighted."""
    hit_rate: float | None
    ci_low: float | None
    ci_high: float | None


class ConformalSet(Reply):
    coverage: float
    """Over many decisions, at least this share of the sets hold the right option."""
    options: list[str]
    """Their ids, likeliest first."""


class Routing(Reply):
    why: str
    """The reason for the action, for a person."""
    evidence: Evidence | None = None
    conformal_set: ConformalSet | None = None
    """`null` without probabilities, or until enough right answers are known."""
    calibrator_version: int | None = None
