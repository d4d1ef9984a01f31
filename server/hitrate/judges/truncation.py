"""Notices a server that cuts a long prompt and answers anyway, as Ollama does.

Such a server reports the length that it kept, which is its context or half of it, give or take a few
tokens. A count like that is only a suspicion. The proof is that a longer prompt gets the same count.
"""

PADDING = "\n" + " padding" * 8

_SMALLEST_KEPT = 250
_ROUND_SIZES = (256, 500)
_SLACK = 5
_MOST_CHARACTERS_A_TOKEN = 6


def looks_cut(characters: int, tokens: int) -> bool:
    # No tokenizer makes much more than a token of each character, so a short prompt is whole.
    if tokens < _SMALLEST_KEPT or characters < 1_000:
        return False
    is_round = any((tokens + _SLACK) % size <= 2 * _SLACK for size in _ROUND_SIZES)
    return is_round or characters > tokens * _MOST_CHARACTERS_A_TOKEN
