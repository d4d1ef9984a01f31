"""The letters that stand for options: A to Z, and then AA, AB and so on."""

from itertools import islice, product
from string import ascii_uppercase

from hitrate.domain import limits

# An answer such as "no" must not be read as the 379th option. Letters are stored, so this list must never change.
_WORDS = """
AI AM AN AS AT BE BY DO EU GO HE HI HR ID IF IN IS IT JA KO ME MY NA NG NO OF OH OK ON OR PR QA SI SO TO TV UI UK UP
US UX WE ABS ACE ACH ACK ACT ADD ADS AGE AGO AID AIM AIR ALL ALT AML AND ANY
"""


def _list_letters() -> tuple[str, ...]:
    words = set(_WORDS.split())
    runs = ("".join(run) for length in (1, 2, 3) for run in product(ascii_uppercase, repeat=length))
    return tuple(islice((run for run in runs if run not in words), limits.OPTIONS))


LETTERS = _list_letters()
LETTER_PLACES = {letter: place for place, letter in enumerate(LETTERS)}


def letter_index(text: str, option_count: int) -> int | None:
    """Return the index of the option whose letter is `text`, or `None` if it is no option's letter."""
    index = LETTER_PLACES.get(text.strip().upper(), option_count)
    return index if index < option_count else None
