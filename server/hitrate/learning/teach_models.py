"""What became of the rows of a file that the learned judge was taught."""

from dataclasses import dataclass, field

from hitrate.files.import_models import BadRow


@dataclass(slots=True)
class TeachSummary:
    """Counts the rows, each under one of taught, duplicate, unanswered, withheld and rejected."""

    rows: int = 0
    taught: int = 0
    duplicate: int = 0
    """Rows that it had been taught already, with the same answer."""
    unanswered: int = 0
    """Rows that do not say what was right."""
    withheld: int = 0
    """Rows whose text was erased, or is past its retention."""
    rejected: int = 0
    categories: list[str] = field(default_factory=list)
    other_judge: list[str] = field(default_factory=list)
    """Those of the categories whose judge is not set to `learned`."""
    bad_rows: list[BadRow] = field(default_factory=list)
    """The first of the rejected rows."""
