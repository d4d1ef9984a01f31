"""Catching a typed answer that may be a slip, before it is stored as a miss."""

from collections.abc import Sequence
from difflib import get_close_matches

from hitrate.domain.choices import key_of_choice
from hitrate.domain.errors import Invalid
from hitrate.domain.outcomes import new_entry, resolve
from hitrate.domain.question import LETTERS, Option, fold
from hitrate.domain.requests import OutcomeRequest
from hitrate.ledger.batch import Batch
from hitrate.ledger.staged_decision import StagedDecision
from hitrate.reviews.queries.labels import other_labels

_SUGGESTIONS = 3
# Comparing two texts takes time that grows with the product of their lengths.
_COMPARED_CHARACTERS = 100


class UnknownAnswer(Invalid):
    """A typed answer that is none of the decision's options or, with none, of its series' labels."""

    def __init__(self, typed: str, alike: Sequence[str]) -> None:
        super().__init__("This answer is not one that is known here. Check it, and confirm it to save it.")
        self.typed, self.alike = typed, alike


def check_typed(batch: Batch, staged: StagedDecision, outcome: OutcomeRequest) -> None:
    """Raise `UnknownAnswer` if the outcome's `best` names nothing that is known.

    Neither the decision's own choice nor its outcome counts as known, or the reply would give them away.
    """
    row, options, typed = staged.row, batch.options(staged), outcome.best or ""
    if options:
        entry = new_entry(row, outcome, "", batch.now)
        resolve(entry, row, options)
        names, known = _names(options), entry.result == "hit" or entry.best_index is not None
    else:
        names = other_labels(batch.tx, row)
        known = key_of_choice(typed) in map(key_of_choice, names)
    if not known:
        by_fold = {fold(name)[:_COMPARED_CHARACTERS]: name for name in names}
        alike = get_close_matches(fold(typed)[:_COMPARED_CHARACTERS], by_fold, _SUGGESTIONS)
        raise UnknownAnswer(typed, [by_fold[name] for name in alike])


def _names(options: Sequence[Option]) -> list[str]:
    own_ids = [option.id for option, letter in zip(options, LETTERS, strict=False) if option.id != letter]
    return own_ids + [option.description for option in options if option.description]
