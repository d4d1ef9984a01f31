"""What a judge is asked, and how probabilities become a choice."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from pydantic import BeforeValidator

from hitrate.domain.errors import Invalid
from hitrate.domain.fields import Name, Request, Text
from hitrate.domain.letters import LETTERS as LETTERS

DECIMALS = 9
_TRUTH_WORDS = {"true": "1", "false": "0"}
_WHOLE_NUMBER = re.compile(r"(-?(?:0|[1-9][0-9]*))(\.0+)")


def number_as_text(value: object) -> object:
    """Write a JSON number or boolean as the label that it stands for. Anything else is returned as it is."""
    if type(value) is bool:
        return str(value).lower()
    if type(value) is int or (type(value) is float and math.isfinite(value)):
        return str(value).removesuffix(".0")
    return value


Label = Annotated[Text, BeforeValidator(number_as_text)]
"""An answer or an option's text. Classes are often numbered, so a number or a boolean will do.

The schema says only `string`, since some MCP hosts refuse an argument that has two types.
"""


class Option(Request):
    """One thing that may be chosen. An option sent as a plain string has its letter as its id."""

    id: Annotated[Name, BeforeValidator(number_as_text)]
    description: Label


class ErasedOption(Option):
    """An option from an export that has lost its text, so that no answer can be compared with it."""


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
    """Turn each plain string into an option whose id is its letter."""
    return tuple(
        option if isinstance(option, Option) else Option.model_construct(id=letter, description=option)
        for letter, option in zip(LETTERS, options, strict=False)
    )


def fold(text: str) -> str:
    """Drop letter case, outer spaces and how an accent is encoded. Stored digests are made of this form."""
    return unicodedata.normalize("NFD", text.strip()).casefold()


class Spelling(NamedTuple):
    """Folded text as what it means, and apart from that how it was written. `1`, `1.0` and `true` share a stem."""

    stem: str
    form: str
    """Empty, or else it begins with a point: the `.0` after a whole number, or the mark of a truth word."""


def spelling(text: str) -> Spelling:
    folded = fold(text)
    if folded in _TRUTH_WORDS:
        return Spelling(_TRUTH_WORDS[folded], ".word")
    number = _WHOLE_NUMBER.fullmatch(folded)
    return Spelling(number[1], number[2]) if number else Spelling(folded, "")


def comparable(text: str) -> str:
    """Return an answer as it is compared. `1.0` and `true` are `1`, but `007` is not `7`, nor `1.10` `1.1`."""
    return spelling(text).stem


def find_option(options: Sequence[Option], answer: str, field: str) -> int | None:
    """The option that `answer` names by id, text or letter; `None` if it names none."""
    texts = [spelling(option.description) for option in options]
    return match_option(spelling(answer), [option.id for option in options], texts, spelling, field)


def match_option(
    wanted: Spelling, ids: Sequence[str], texts: Sequence[Spelling], spell: Callable[[str], Spelling], field: str
) -> int | None:
    """Find the option by its id or text as written, else as the same number or truth value, else by A to Z.

    An option sent as a plain string has its letter as its id, and callers are given that as the `choice`. So where
    it is another option's text too, neither reading is safe.
    """
    names = list(enumerate(zip(map(spell, ids), texts, strict=True)))
    found = (
        [index for index, (by_id, by_text) in names if wanted in (by_id, by_text)]
        or [index for index, (by_id, by_text) in names if wanted.stem in (by_id.stem, by_text.stem)]
        or [index for index, letter in enumerate(LETTERS[: len(ids)]) if len(letter) == 1 and wanted == spell(letter)]
    )
    if len(found) > 1:
        raise Invalid(
            f"{field} is ambiguous: as an id, text or letter it names options "
            f"{' and '.join(LETTERS[index] for index in found)}. Use a spelling that names only one, "
            "or give each option an id of its own."
        )
    return found[0] if found else None
