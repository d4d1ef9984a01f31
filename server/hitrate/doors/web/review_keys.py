"""The keys of the review page. A key never stands for one option while it spells another."""

from collections.abc import Sequence
from typing import NamedTuple

from hitrate.domain.question import LETTERS, Option

_MOST_WITH_KEYS = 12
_DIGITS = 9


class ReviewKeys(NamedTuple):
    options: list[list[str]]
    """The keys of each option. The first is the one that the page shows."""
    void: list[str]
    typed: bool
    """Whether the reviewer types the answer, so that no letter or digit can be a key."""


def review_keys(options: Sequence[Option]) -> ReviewKeys:
    """Choose the keys for a decision's options."""
    if not options or len(options) > _MOST_WITH_KEYS:
        return ReviewKeys([[] for _ in options], ["?"], typed=True)
    names = [
        {text.strip().upper() for text in (option.description, "" if option.id == letter else option.id) if text}
        for option, letter in zip(options, LETTERS, strict=False)
    ]
    characters = [[name for name in sorted(own) if len(name) == 1 and name.isalnum()] for own in names]
    spelt = [key for own in characters for key in own]
    numbered = any(name.lstrip("+-")[:1].isdigit() for own in names for name in own)
    keys = []
    for place, own in enumerate(characters):
        by_place = [LETTERS[place], *([str(place + 1)] if place < _DIGITS and not numbered else [])]
        keys.append([key for key in own if spelt.count(key) == 1] or [key for key in by_place if key not in spelt])
    return ReviewKeys(keys, ["?"] if numbered else ["0", "?"], typed=False)
