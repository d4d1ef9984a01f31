"""The state of a project, for monitoring."""

from hitrate.domain.bins import Table
from hitrate.domain.fields import Reply


class Gauges(Reply):
    tables: list[Table]
    """The largest series."""
    series_unlisted: int
    """Series left out of these metrics, to bound their labels."""
    decisions_unlisted: int
    """Decisions in the series that are left out."""
    jobs_running: int
    """Decisions that a judge is working on or waiting for."""
    outcomes_held: int
    """Outcomes that are waiting for their decisions."""
