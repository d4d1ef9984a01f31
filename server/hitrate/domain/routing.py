"""The part of an answer that explains its action. It is stored with the decision, as it was then."""

from hitrate.domain.fields import Reply


class Evidence(Reply):
    """The record of the bin that the decision fell in, when it was made."""

    spec: str
    lo: float
    hi: float
    n: int
    hit_rate: float | None
    ci_low: float | None
    ci_high: float | None


class Routing(Reply):
    why: str
    """The reason for the action, for a person."""
    evidence: Evidence | None = None
