"""What a judge is asked, and how probabilities become a choice."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from hitrate.domain.errors import Invalid
from hitrate.domain.fields import Name, Request, Text

LETTERS = ascii_uppercase
DECIMALS = 9


class Option(Request):
    """One thing that may be chosen. An option sent as a plain string has its letter as its id."""

    id: Name
    description: Text


@dataclass(frozen=True, slots=True)
class Question:
    task: str
    options: tuple[Option, ...]


@dataclass(frozen=True, slots=True)
class Choice:
    index: int
    confidence: float
    separation: float


def choose(probabilities: Sequence[float], index: int | None = None) -> Choice:
    """Score the option at `index`, or else the likeliest one. A tie takes the first.

    Rounding comes before choosing, so that 0.95 − 0.05 lands on 0.9 and noise cannot break a tie.
    """
    rounded = [round(probability, DECIMALS) for probability in probabilities]
    if index is None:
        index = rounded.index(max(rounded))
    confidence = rounded.pop(index)
    return Choice(index, confidence, max(0.0, round(confidence - max(rounded), DECIMALS)))


def lettered(options: Sequence[str | Option]) -> tuple[Option, ...]:
    return tuple(
        option if isinstance(option, Option) else Option.model_construct(id=letter, description=option)
        for letter, option in zip(LETTERS, options, strict=False)
    )


def fold(text: str) -> str:
    """The form in which answers are compared: letter case, outer spaces and how an accent is encoded don't count."""
    return unicodedata.normalize("NFD", text.strip()).casefold()


def find_option(options: Sequence[Option], answer: str, field: str) -> int | None:
    """The option that `answer` names by id, text or letter; `None` if it names none."""
    wanted = fold(answer)
    found = [
        index
        for index, option in enumerate(options)
        if wanted in (fold(option.id), fold(option.description), fold(LETTERS[index]))
    ]
    if len(found) > 1:
        raise Invalid(
            f"{field} is ambiguous: as an id, text or letter it names options "
            f"{' and '.join(LETTERS[index] for index in found)}. Use a spelling that names only one."
        )
    return found[0] if found else None
