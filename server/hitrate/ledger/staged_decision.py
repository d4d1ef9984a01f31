"""A decision as a batch holds it, with what has changed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from hitrate.domain.examples import Example
from hitrate.domain.rows import Decision, Details, OutcomeRecord
from hitrate.domain.tallies import Tally


@dataclass(slots=True, eq=False)
class StagedDecision:
    row: Decision
    details: Details | None = None
    """Present once the batch has made or loaded them."""
    read_history: Callable[[], list[OutcomeRecord]] = list
    _history: list[OutcomeRecord] | None = None

    stored_seq: int | None = None
    """The seq under which it is stored. `row.seq` is 0 instead if the row is new or replaces a placeholder."""
    stored_entries: int = 0
    counted: Tally | None = None
    """What the tallies hold for it now."""

    changed: bool = False
    """Its outcome or action changed."""
    rewritten: bool = False
    """More than that changed, so its row and details are written again, and its history is amended."""
    erasing: bool = False
    """Its text is to be erased."""
    example: Example | None = None
    """What the learned judge is to keep of it, in place of anything that it has kept."""

    @property
    def history(self) -> list[OutcomeRecord]:
        """Its entries, read on first use. Those that were stored come without their text."""
        if self._history is None:
            self._history = self.read_history()
        return self._history

    @history.setter
    def history(self, entries: list[OutcomeRecord]) -> None:
        self._history = entries

    @property
    def new_entries(self) -> Sequence[OutcomeRecord]:
        return self._history[self.stored_entries :] if self._history else ()
