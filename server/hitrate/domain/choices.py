"""Telling a series' choices apart, whatever the order of the options and whether or not their text is kept."""

from collections.abc import Sequence

from hitrate.domain.digests import digest
from hitrate.domain.question import LETTERS, Option, spelling


def key_of_choice(name: str) -> int:
    """Return the key of the choice that has this id or text. It is stored, so the recipe must never change."""
    return digest("choice", spelling(name).stem)


def key_of_option(options: Sequence[Option], index: int) -> int | None:
    """Return the key of an option: by its own id, or else by its text. `None` if it has only a letter."""
    option = options[index]
    name = option.description if option.id == LETTERS[index] else option.id
    return key_of_choice(name) if name else None
