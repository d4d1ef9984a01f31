"""How far a grader can be trusted."""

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
