"""Comparing a reported answer with a decision's options or choice, whether or not their text is kept."""

from collections.abc import Callable, Sequence
from functools import partial

from hitrate.domain.digests import digest
from hitrate.domain.errors import Invalid
from hitrate.domain.question import LETTERS, Option, Spelling, match_option, spelling
from hitrate.domain.rows import Decision, OutcomeRecord


def answer_digest(row: Decision, text: str) -> str:
    """Digest an answer, keeping what it takes to compare it with another answer of the same decision.

    The salt keeps equal answers of two decisions from looking alike. It is the ref where there is one, since a held
    outcome knows nothing else of its decision.
    """
    return salted_digest(row.ref or row.job_id, spelling(text))


def salted_digest(salt: str, answer: Spelling) -> str:
    return f"{digest(salt, answer.stem):x}{answer.form}"


def digests_to_keep(row: Decision, options: Sequence[Option]) -> str | None:
    """Return the row's `answer_digests`: of each option's text or, with no options, of the choice."""
    texts = [option.description for option in options] or ([] if row.choice is None else [row.choice])
    return " ".join(answer_digest(row, text) for text in texts) or None


def same_best(entry: OutcomeRecord, other: OutcomeRecord) -> bool:
    """Whether two entries of one decision give the same `best`, or both give none."""
    if entry.best_digest is None or other.best_digest is None:
        return entry.best_digest == other.best_digest
    return _read(entry.best_digest).stem == _read(other.best_digest).stem


def find_best(text: str | None, best_digest: str | None, row: Decision, options: Sequence[Option]) -> int | None:
    """Return the option that a `best` names, given its digest and any text, or `None` if it was never offered."""
    best, spell = _spell_best(text, best_digest, row)
    if row.answer_digests is not None:
        texts = [_read(stored) for stored in row.answer_digests.split()]
    elif any(option.description for option in options):
        texts = [spell(option.description) for option in options]
    else:
        # To take only ids and letters would keep the hits and turn away the answers that were never offered.
        raise Invalid("best cannot be compared, since nothing is kept of the options' text. Send correct instead.")
    return match_option(best, [option.id for option in options], texts, spell, "best")


def best_is_choice(entry: OutcomeRecord, row: Decision) -> bool:
    """Whether the entry's `best` is the choice of a decision that has no options."""
    best, spell = _spell_best(entry.best, entry.best_digest, row)
    choice = spell(row.choice or "") if row.answer_digests is None else _read(row.answer_digests)
    return best.stem == choice.stem


def best_letter_index(entry: OutcomeRecord, row: Decision) -> int | None:
    """Return the place that the entry's `best` names, if it is the letter of one of the row's probabilities."""
    best, spell = _spell_best(entry.best, entry.best_digest, row)
    return next((index for index in range(row.option_count or 0) if spell(LETTERS[index]) == best), None)


def _spell_best(text: str | None, best_digest: str | None, row: Decision) -> tuple[Spelling, Callable[[str], Spelling]]:
    """Return `best`, and what puts other text in the same form: as digests where either side has only those."""
    if text is not None and row.answer_digests is None:
        return spelling(text), spelling
    assert best_digest is not None
    return _read(best_digest), partial(_digested, row)


def _digested(row: Decision, text: str) -> Spelling:
    return _read(answer_digest(row, text))


def _read(stored: str) -> Spelling:
    stem, point, form = stored.partition(".")
    return Spelling(stem, point + form)
