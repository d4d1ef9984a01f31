"""Whether a text is in English, the one language whose negations, numbers and hedges are read."""

import math
import re
from functools import cache

_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
_FIRST_NOT_LATIN, _LATIN_ADDITIONS = "\u0370", ("\u1e00", "\u1eff")
_OTHER_LATIN = "ca cs da de es fi fil fr hu id is it lt lv ms nb nl pl pt ro sh sk sl sv tr vi"
_COMMON_WORDS = 3_000
_RAREST = 1e-6
_ODDS_OF_ENGLISH = 3.0  # As a power of ten. English answers borrow words, as in "Notre Dame".


@cache
def english_frequencies() -> dict[str, float]:
    """Return the share of running English that each word makes up, for words above one in a million."""
    import wordfreq

    frequencies: dict[str, float] = wordfreq.get_frequency_dict("en", "small")
    return frequencies


@cache
def _common_words(language: str) -> dict[str, float]:
    """Map a language's commonest words to how far above `_RAREST` they are, as a power of ten."""
    import wordfreq

    words: dict[str, float] = {}
    # Read from the file, since wordfreq's other functions would keep every language's whole list in memory.
    for centibels, band in enumerate(wordfreq.read_cBpack(wordfreq.available_languages("small")[language])):
        words.update(dict.fromkeys(band, -centibels / 100 - math.log10(_RAREST)))
        if len(words) >= _COMMON_WORDS:
            break
    return words


def is_english(text: str, *, expected: bool = True) -> bool:
    """Say whether the text reads as English. One that gives no sign, such as a name, is taken as `expected`."""
    found = _WORD.findall(text.replace("’", "'"))
    if not found:
        return True
    letters = "".join(found)
    low, high = _LATIN_ADDITIONS
    if sum(letter >= _FIRST_NOT_LATIN and not low <= letter <= high for letter in letters) > 0.3 * len(letters):
        return False
    words = [word.lower() for word in found if not word.istitle()]
    if found[0].istitle() and found[1:2] and not found[1].istitle():
        words.append(found[0].lower())
    if expected and len(words) < 2:
        return True
    if len(words) >= 4 and sum(word in english_frequencies() for word in words) < 0.4 * len(words):
        return False

    def likelihood(language: str) -> float:
        common = _common_words(language)
        return sum(common.get(word, 0) for word in words)

    lead = likelihood("en") - max(map(likelihood, _OTHER_LATIN.split()))
    return lead > (-_ODDS_OF_ENGLISH if expected else _ODDS_OF_ENGLISH)
