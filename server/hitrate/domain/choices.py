"""Telling a series' choices apart, whatever the order of the options and whether or not their text is kept."""

from collections.abc import Callable, Sequence

from hitrate.domain.digests import digest
from hitrate.domain.letters import letter_index
from hitrate.domain.question import LETTERS, Option, spelling


def key_of_choice(name: str) -> int:
    """Return the key of the choice that has this id or text. It is stored, so the recipe must never change."""
    return digest("choice", spelling(name).stem)


def key_of_option(options: Sequence[Option], index: int) -> int | None:
    """Return the key of an option: by its own id, or else by its text. `None` if it has only a letter."""
    option = options[index]
    name = option.description if option.id == LETTERS[index] else option.id
    return key_of_choice(name) if name else None


def key_of_chosen(
    choice: str | None,
    index: int | None,
    count: int | None,
    options: Sequence[Option],
    key_of: Callable[[str], int] = key_of_choice,
) -> int | None:
    """Return the key of a row's choice, which is an option, a label, or the letter of one of `count` probabilities."""
    if options and index is not None:
        return key_of_option(options, index)
    return key_of(choice) if choice and letter_index(choice, count or 0) is None else None
