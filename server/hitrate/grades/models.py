"""How far a grader can be trusted, and the grades that wait."""

from datetime import datetime

from hitrate.domain.fields import Reply


class GraderRecord(Reply):
    """One grader of a category, against the outcomes that it did not supply. Rates are weighted by sampling."""

    category: str
    name: str
    earns: bool
    """Whether the rule `grades` lets it become the outcome."""
    graded: int
    """Decisions that have a grade of this name."""
    supplied: int
    """Those whose outcome is this grade. They are not compared."""
    unreadable: int
    """Those whose number or label the rule does not say how to read. They earn nothing, and are not compared."""
    n: int
    """Those that were compared: they owed an outcome, and have a hit or a miss from elsewhere."""
    agreement: float | None
    ci_low: float | None
    ci_high: float | None
    kappa: float | None
    """Cohen's kappa. `null` where the grader and the outcomes all say one thing."""
    too_lenient: int
    """Misses that it called hits."""
    too_lenient_rate: float | None
    """Their share of the misses."""
    too_strict: int
    """Hits that it called misses."""
    too_strict_rate: float | None
    """Their share of the hits."""


class HeldGrade(Reply):
    """A grade whose ref has no decision yet."""

    ref: str
    name: str
    value: bool | float | str | None
    """`null` for a label that is erased."""
    comment: str | None
    token_name: str
    received_at: datetime


class HeldGrades(Reply):
    held: list[HeldGrade]
    next_cursor: str | None
