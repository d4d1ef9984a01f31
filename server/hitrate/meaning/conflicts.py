"""The differences that make two answers disagree, however alike their wording."""

from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import Literal

import snowballstemmer

from hitrate.meaning.reading import Reading, Word

Conflict = Literal["negation", "number", "name"]
Place = tuple[str, ...]

_OPPOSITES = """before/after more/less more/fewer most/least above/below over/under higher/lower larger/smaller
    longer/shorter faster/slower earlier/later older/younger increase/decrease increase/reduce rise/fall up/down
    left/right north/south east/west true/false right/wrong open/closed enable/disable allowed/forbidden
    allowed/prohibited accepted/rejected approved/denied approved/rejected approved/declined include/exclude
    win/lose won/lost buy/sell add/remove always/sometimes required/optional safe/dangerous positive/negative
    minimum/maximum succeeded/failed passed/failed free/paid upgrade/downgrade good/bad better/worse hot/cold"""
_NEGATIVE_PREFIXES = ("un", "non", "in", "im", "il", "ir", "dis", "de")


def find_conflict(first: Reading, second: Reading) -> Conflict | None:
    """Name the way in which the answers contradict each other. A detail that only one gives is no conflict."""
    if _denies(first, second) or _denies(second, first):
        return "negation"
    if _other_number(first, second):
        return "number"
    if _other_name(first, second):
        return "name"
    return None


def _denies(first: Reading, second: Reading) -> bool:
    if first.verdict is not None and second.verdict is not None and first.verdict != second.verdict:
        return True
    if first.negative and not (second.negative or second.verdict is False or any(w.negated for w in second.words)):
        return True
    affirmed = second.keys - {word.key for word in second.content if word.negated}
    if first.negative and second.negative:  # "We don't ship" and "Shipping is not available" deny the same thing.
        affirmed -= {word.key for word in second.content if word.sentence == 0} - _names_and_numbers(second)
    also_affirmed = {word.key for word in first.content if not word.negated}
    if any(word.denied and word.key in affirmed and word.key not in also_affirmed for word in first.content):
        return True
    if _denials(first) & _affirmations(second) - _denials(second) - _affirmations(first):
        return True
    theirs = {
        form: word.negated for word in second.content if not first.has(word) for form in (word.key, word.text.lower())
    }
    return any(
        theirs.get(opposite) == word.negated
        for word in first.content
        if not second.has(word)
        for opposite in _opposites_of(word)
    )


def _names_and_numbers(reading: Reading) -> set[str]:
    return {word.key for word in reading.content if word.name or _is_quantity(word)}


def _denials(reading: Reading) -> set[Place]:
    """Return each denied word with the content word before it, which is what it is denied of."""
    return {(before.key, word.key) for before, word in pairwise(reading.content) if word.denied}


def _affirmations(reading: Reading) -> set[Place]:
    return {(before.key, word.key) for before, word in pairwise(reading.content) if not word.negated}


@cache
def _listed_opposites() -> dict[str, list[str]]:
    opposites: dict[str, list[str]] = {}
    for pair in _OPPOSITES.split():
        one, other = snowballstemmer.stemmer("english").stemWords(pair.split("/"))
        opposites.setdefault(one, []).append(other)
    return opposites


def _opposites_of(word: Word) -> list[str]:
    prefixed = [prefix + word.text.lower() for prefix in _NEGATIVE_PREFIXES] if len(word.text) >= 4 else []
    return [*_listed_opposites().get(word.key, []), *prefixed]


def _places(reading: Reading, wanted: Callable[[Word], bool]) -> set[Place]:
    """Describe where the wanted words stand: beside which content word, and between which two words."""
    places: set[Place] = set()
    words = reading.words
    for index, word in enumerate(words):
        if word.content and wanted(word):
            before, after = (
                words[at] if 0 <= at < len(words) and words[at].sentence == word.sentence else None
                for at in (index - 1, index + 1)
            )
            places.add(("between", before.key if before else "", after.key if after else ""))
            places.update(
                (side, near.key) for side, near in (("after", before), ("before", after)) if near and near.content
            )
    return places


def _replaced(first: Reading, second: Reading, wanted: Callable[[Word], bool]) -> bool:
    """Say whether each answer has a wanted word that the other lacks, in the same place."""
    ours = _places(first, lambda word: wanted(word) and not second.has(word))
    return not ours.isdisjoint(_places(second, lambda word: wanted(word) and not first.has(word)))


def _reordered(first: Reading, second: Reading, wanted: Callable[[Word], bool]) -> bool:
    """Say whether the answers are the same words, with the wanted ones changed about, as in `A beat B`."""
    if len(first.words) != len(second.words) or first.keys != second.keys:
        return False
    moved = [at for at, (a, b) in enumerate(zip(first.words, second.words, strict=True)) if a.key != b.key]
    if not moved or not all(wanted(first.words[at]) and wanted(second.words[at]) for at in moved):
        return False
    between = first.words[moved[0] : moved[-1]]
    return any(not wanted(word) and word.key not in {"and", "or"} for word in between)


def _is_quantity(word: Word) -> bool:
    return word.kind is not None


def _amounts(reading: Reading) -> dict[Place, set[str]]:
    """Map each run of two content words to the quantities that follow it."""
    amounts: dict[Place, set[str]] = {}
    for index, word in enumerate(reading.content):
        if _is_quantity(word):
            place = tuple(before.key for before in reading.content[max(0, index - 2) : index])
            amounts.setdefault(place, set()).add(word.key)
    return amounts


def _other_number(first: Reading, second: Reading) -> bool:
    ours, theirs = (
        [word for word in one.content if _is_quantity(word) and not other.has(word)]
        for one, other in ((first, second), (second, first))
    )
    if not ours or not theirs:
        said, other = _amounts(first), _amounts(second)
        moved = sum(place in other and keys.isdisjoint(other[place]) for place, keys in said.items())
        return moved >= 2 or _reordered(first, second, _is_quantity)
    if {word.kind for word in ours if word.kind} & {word.kind for word in theirs}:
        return True
    openings = all(any(word.sentence == 0 and not word.given for word in words) for words in (ours, theirs))
    return openings or _replaced(first, second, _is_quantity)


def _other_name(first: Reading, second: Reading) -> bool:
    if first.pick and second.pick and first.pick != second.pick:
        return True
    ours, theirs = ([word for word in one.content if word.name and not word.given] for one in (first, second))
    if ours and theirs and not any(map(second.has, ours)) and not any(map(first.has, theirs)):
        return True
    return _replaced(first, second, lambda word: word.name) or _reordered(first, second, lambda word: word.may_be_name)


def replaced_word(first: Reading, second: Reading) -> tuple[str, str] | None:
    """Return the two words, if all that parts the answers is one word in the same place.

    That word may be the whole answer, as in `has shipped` and `has failed`.
    """
    ours, theirs = ({w.text for w in a.content if not b.has(w)} for a, b in ((first, second), (second, first)))
    if len(ours) == len(theirs) == 1 and _replaced(first, second, lambda word: not word.given):
        return ours.pop(), theirs.pop()
    return None
