"""What a simulation runs on, and what it finds."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from hitrate.domain.fields import Reply
from hitrate.domain.question import Option
from hitrate.domain.requests import RecordRequest
from hitrate.files.import_models import BadRow
from hitrate.policy.rules import Rules
from hitrate.savings.models import Savings
from hitrate.simulation.curve import Stretch

Order = Literal["time", "file", "random"]


@dataclass(slots=True)
class Asked:
    """A question for the judge, and its answer."""

    category: str
    task: str
    options: tuple[Option, ...]
    best: str
    decided_at: datetime | None


@dataclass(slots=True)
class Scored:
    """A decision that the file holds, and whether it was right."""

    record: RecordRequest
    hit: bool
    best: str | None
    decided_at: datetime | None


Case = Asked | Scored


@dataclass(slots=True)
class Cases:
    cases: list[Case] = field(default_factory=list)
    order: Order = "file"
    unanswered: int = 0
    rejected: int = 0
    bad_rows: list[BadRow] = field(default_factory=list)
    """The first of the rejected rows."""


class Simulation(Reply):
    judges: list[str]
    rules: Rules
    order: Order
    days: float
    """The time that passed on the simulated clock."""
    unanswered: int
    """Rows that were left out because they have no answer."""
    rejected: int
    revealed: int
    """How many decisions owed an outcome, and so had their answer revealed."""
    first_auto: int | None
    """The place of the first decision that got `auto`."""
    why_not: str | None
    """If nothing got `auto`, the reason given to the best scored of the last decisions."""
    overall: Stretch
    curve: list[Stretch]
    savings: Savings
    """What `hitrate savings` would show, which knows only the revealed answers."""
