"""A replay: a new judge is asked the questions whose answers are known."""

from typing import Annotated

from pydantic import Field

from hitrate.domain.fields import Name, Reply, Time
from hitrate.domain.filters import CategoryFilter


class ReplayQuery(CategoryFilter):
    against: Name | None = None
    """Ask only the questions that this judge was asked."""
    since: Time | None = None
    """Ask only the questions of decisions made at or after this time."""
    limit: Annotated[int, Field(ge=1)] | None = None
    """Ask only a sample of this many. It is the same sample each time, and a higher limit adds to it."""
    concurrency: Annotated[int, Field(ge=1, le=64)] = 4
    """How many questions to ask at once."""
    run: Name | None = None
    """A new name here asks everything again, for when a provider has changed the model behind a name."""
    dry_run: bool = False
    """Count the questions, and ask none."""


class Replay(Reply):
    judge: str
    """With its fingerprint, once it has answered."""
    questions: int = 0
    """Those whose text and right option are known, up to the limit."""
    tuned_on: int = 0
    """Further questions that were left out, because the judge was tuned on them."""
    already: int = 0
    """Of the questions, those that the judge had answered before."""
    asked: int = 0
    """Answered and stored in this run."""
    failed: int = 0
    corrected: int = 0
    """Earlier answers graded again, because the right option has been corrected since."""
    error: str | None = None
    """Why the last failure came."""
