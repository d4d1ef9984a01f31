"""How files spell choices and answers, and the signs that a file's answers are not in its choices' terms."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from hitrate.domain.errors import Invalid, OptionHint
from hitrate.domain.question import LETTERS, Option, comparable, find_option, fold

AS_WRITTEN = ("If the file is right as it stands, add ", OptionHint("as-written"), ".")
_WHOLE_NUMBER = re.compile(r"\s*(\d{1,9})(?:\.0+)?\s*")
_OPPOSITES = {"1": "0", "0": "1", "true": "false", "false": "true", "yes": "no", "no": "yes"}
_LABELS_KEPT = 10_000
_SHOWN, _SHOWN_CHARACTERS = 5, 40
MISSING_MARKS = frozenset(["NA", "N/A", "<NA>", "NaN", "nan", "NULL", "\\N"])
"""How R, pandas and databases write a value that is missing."""


class Answered(NamedTuple):
    choice: str | None
    options: Sequence[Option]
    best: str


def whole_number(text: str) -> int | None:
    found = _WHOLE_NUMBER.fullmatch(text)
    return int(found[1]) if found else None


def shown_labels(labels: Sequence[str]) -> str:
    return ", ".join(repr(label[:_SHOWN_CHARACTERS]) for label in labels[:_SHOWN]) + ", …" * (len(labels) > _SHOWN)


def opposite(label: str) -> str | None:
    """The other value of a label that is a truth value, a 1 or 0, or a yes or no."""
    other = _OPPOSITES.get(fold(label)) or _OPPOSITES.get(comparable(label))
    return other and (other.upper() if label.isupper() else other.title() if label.istitle() else other)


def names_option(options: Sequence[Option], text: str) -> bool:
    try:
        return find_option(options, text, "best") is not None
    except Invalid:
        return True


def option_at(field: str, text: str, options: Sequence[Option], count: int | None, first: int) -> str:
    """The id or letter of the option whose number is `text`, among `count` that are numbered from `first`."""
    number, last = whole_number(text), (count or len(LETTERS)) + first - 1
    if number is None or not first <= number <= last:
        raise Invalid(
            f"{field} is not a number from {first} to {last}, as ", OptionHint("index-from", str(first)), " needs."
        )
    return options[number - first].id if options else LETTERS[number - first]


def are_indexes(values: Iterable[tuple[str, Sequence[Option]]]) -> bool:
    """Whether the values could all be options' numbers, and do not all name options as they are."""
    unnamed = False
    for text, options in values:
        number = whole_number(text)
        if not options or number is None or number > len(options):
            return False
        unnamed = unnamed or not names_option(options, text)
    return unnamed


def check_not_indexes(field: str, values: Iterable[tuple[str, Sequence[Option]]]) -> None:
    if are_indexes(values):
        raise Invalid(
            f"{field} seems to hold each option's number, not its id or text. Say how they are counted, with ",
            OptionHint("index-from", "0"),
            " or ",
            OptionHint("index-from", "1"),
            ". ",
            *AS_WRITTEN,
        )


def check_answers_meet_choices(rows: Iterable[Answered]) -> None:
    """Refuse rows of which no answer is ever an option or a choice, since every one would be a miss."""
    choices: set[str] = set()
    answers: set[str] = set()
    count = 0
    for choice, options, best in rows:
        answer = comparable(best)
        if options:
            if names_option(options, best):
                return
        elif choice is None:
            continue
        elif (chosen := comparable(choice)) == answer or chosen in answers or answer in choices:
            return
        elif len(choices) < _LABELS_KEPT:
            choices.add(chosen)
        if len(answers) < _LABELS_KEPT:
            answers.add(answer[:_LABELS_KEPT])
        count += 1
    # A row or two may well be misses.
    if count > 2 or len(answers) > 1:
        raise Invalid(
            f"In {count:,} rows, no choice is ever among the answers in best, so all would be misses. Spell the two "
            "alike, as in ",
            OptionHint("labels", "POSITIVE=1,NEGATIVE=0"),
            ", or name other columns with ",
            OptionHint("map"),
            ". ",
            *AS_WRITTEN,
        )


def check_marks_are_labels(rows: Iterable[Answered], marks: Collection[str]) -> None:
    """Refuse rows whose answer is a mark such as NA that is never a choice or an option, since each would be a miss."""
    answered: set[str] = set()
    never_chosen = {comparable(mark): mark for mark in marks}
    for choice, options, best in rows:
        never_chosen.pop(comparable(choice or ""), None)
        if best in marks and not (options and names_option(options, best)):
            answered.add(comparable(best))
        if not never_chosen:
            return
    if found := sorted(never_chosen[key] for key in answered & never_chosen.keys()):
        raise Invalid(
            f"best holds {found[0]}, which is never a choice, so those rows would be misses. If it means that the "
            "answer is not known, add ",
            OptionHint("missing", found[0]),
            ". ",
            *AS_WRITTEN,
        )
