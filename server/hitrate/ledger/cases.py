"""A decision as a batch holds it, with what has changed."""

from dataclasses import dataclass, field

from hitrate.domain.rows import Decision, Details, Entry
from hitrate.domain.tallies import Tally


@dataclass(slots=True, eq=False)
class Case:
    row: Decision
    details: Details | None = None
    """Present once the batch has made or loaded them."""
    history: list[Entry] = field(default_factory=list)

    stored_seq: int | None = None
    """Where the database has this case now. `row.seq` is 0 instead if the row is new or replaces a placeholder."""
    stored_entries: int = 0
    counted: Tally | None = None
    """What the tallies hold for it now."""

    changed: bool = False
    """Its outcome or action changed."""
    rewritten: bool = False
    """More than that changed, so its row, details and history are all written again."""
