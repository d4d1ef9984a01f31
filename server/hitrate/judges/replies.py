"""Reads what a model replied. A reply that cannot be read raises `BadReply`; nothing is guessed."""

import json
import re
from contextlib import suppress
from math import fsum, isclose
from string import ascii_uppercase as LETTERS

from hitrate.domain.decisions import storable
from hitrate.judges.chat import BadReply, Completion, LogprobsLeftOut, ReplyToken

# Through the last closing tag, since some chat templates put the opening one in the prompt.
_THOUGHT = re.compile(r".*(?:</think(?:ing)?>|<\|channel\|>final<\|message\|>)", re.DOTALL)
_OPEN_THOUGHT = re.compile(r"\s*(?:<think(?:ing)?>|<\|channel\|>)")
_THOUGHT_TAG = re.compile(r"</?think(?:ing)?>|<\|channel\|>final<\|message\|>")
# A letter that stands alone, so that neither "I cannot" nor "A good question" is taken for an answer.
_ALONE = r"(?=[ \t]*(?:$|[^\w\s'’]|\n|is\b|because\b))"
# After a brace it is the first key of an object, and no answer.
_FIRST_LETTER = re.compile(rf"(?:```\w*)?(?:[^\w{{]|_)*([A-Z]){_ALONE}")
_NAMED_LETTER = re.compile(rf"(?i:answer|option|choice|letter)(?:\W+is\b)?[\W_]+([A-Z]){_ALONE}")
_SENTENCE_END = re.compile(r"[.!?](?=\s*\n|\s+[A-Z])")
_DECORATION = " \t\r\n*_`\"'()[].:▁Ġ"
_SUM_TOLERANCE = 0.25
_ROUNDING = 1e-3


def has_thought(completion: Completion) -> bool:
    """Whether the model thought before its answer. An empty block, as when thinking is switched off, is no thought."""
    text = completion.text
    thought = text[: _thought_end(text)] or (text if _OPEN_THOUGHT.match(text) else "")
    return completion.thought or bool(_THOUGHT_TAG.sub("", thought).strip())


def read_text(completion: Completion) -> str:
    """Return the reply without the thinking before it. It may be cut off."""
    if completion.refused:
        raise BadReply("the model refused to answer")
    text = completion.text[_thought_end(completion.text) :].strip()
    if not text or _OPEN_THOUGHT.match(text):
        raise BadReply("the reply was cut off" if completion.cut_off else "the reply was empty")
    return text


def read_prose(completion: Completion) -> str:
    """Return the reply as text that can be stored. One that was cut off ends at its last whole sentence."""
    text = storable(read_text(completion))
    whole = re.match(r".*[.!?](?=\s|$)", text, re.DOTALL) if completion.cut_off else None
    return whole[0] if whole else text


def read_rationale(completion: Completion) -> str:
    """Return the rationale up to the end of its concern, since a small model goes on to invent options."""
    text = read_prose(completion)
    start = text.find("strongest concern")
    end = _SENTENCE_END.search(text, start) if start >= 0 else None
    return text[: end.end()] if end else text


def read_vote(completion: Completion, count: int) -> list[float]:
    text = read_text(completion)
    letter = text[_find_letter(text, count, completion)]
    return [float(letter == other) for other in LETTERS[:count]]


def read_logprobs(completion: Completion, count: int) -> list[float]:
    """The letters' probabilities at the place where the model gave its answer."""
    text = read_text(completion)
    if not completion.tokens:
        raise LogprobsLeftOut
    answer = text[_find_letter(text, count, completion)]
    token = _answer_token(completion, text, count)
    if not token.top:
        raise LogprobsLeftOut
    top = token.top if token.probability is None or _is_listed(token) else (*token.top, (token.text, token.probability))
    found: dict[str, float] = {}
    for spelling, probability in top:
        letter = answer if spelling == token.text else spelling.strip(_DECORATION)
        if len(letter) == 1 and letter in LETTERS[:count]:
            found[letter] = found.get(letter, 0.0) + probability
    if answer not in found or not any(found.values()):
        raise BadReply("the letter that the model chose came with no probability")
    left_over = max(0.0, 1 - fsum(probability for _, probability in top))
    # Much is left over when a model is torn between phrasings. That must not put an unlisted letter ahead.
    share = min(left_over / max(1, count - len(found)), max(found.values()))
    return _normalise([found.get(letter, share) for letter in LETTERS[:count]])


def omits_answer(completion: Completion, count: int) -> bool:
    """Whether the server left the answer's token out of the likeliest ones, though it was among them."""
    token = _answer_token(completion, read_text(completion), count)
    least = min(probability for _, probability in token.top)
    return not _is_listed(token) and (token.probability or 0) > least * (1 + _ROUNDING)


def _is_listed(token: ReplyToken) -> bool:
    """Whether `top` holds the token itself. It may spell it another way, or spell another token the same way."""
    letter, token_probability = token.text.strip(_DECORATION), token.probability
    if token_probability is None:
        return any(spelling == token.text for spelling, _ in token.top)
    could_be_another = token_probability + fsum(probability for _, probability in token.top) <= 1 + _ROUNDING
    return any(
        spelling.strip(_DECORATION) == letter
        and (not could_be_another or isclose(probability, token_probability, rel_tol=_ROUNDING))
        for spelling, probability in token.top
    )


def read_stated(completion: Completion, count: int) -> list[float]:
    """The probabilities in the reply's last JSON object that has one for every letter."""
    text = read_text(completion)
    if completion.cut_off:
        raise BadReply("the reply was cut off")
    letters = LETTERS[:count]
    for candidate in reversed(re.findall(r"\{[^{}]*\}", text)):
        with suppress(ValueError, RecursionError):
            stated = {key.strip().upper(): value for key, value in json.loads(candidate).items()}
            if all(letter in stated for letter in letters):
                return _check_stated([stated[letter] for letter in letters])
    raise BadReply("the reply held no JSON object with a probability for every option")


def _check_stated(values: list[object]) -> list[float]:
    numbers = [_number(value) for value in values]
    # Percentages are unmistakable, since they add up to a hundred.
    if not any(abs(fsum(numbers) / whole - 1) <= _SUM_TOLERANCE for whole in (1, 100)):
        raise BadReply("the stated probabilities did not add up to 1")
    return _normalise(numbers)


def _number(value: object) -> float:
    with suppress(ValueError):
        number = float(str(value).removesuffix("%"))
        if 0 <= number <= 100:
            return number
    raise BadReply("a stated probability was not a number from 0 to 1")


def _normalise(weights: list[float]) -> list[float]:
    total = fsum(weights)
    return [weight / total for weight in weights]


def _thought_end(text: str) -> int:
    thought = _THOUGHT.match(text)
    return thought.end() if thought else 0


def _find_letter(text: str, count: int, completion: Completion) -> int:
    """Where in `text` the answer's letter stands."""
    first = _FIRST_LETTER.match(text)
    named = [first] if first else list(_NAMED_LETTER.finditer(text))
    # Prose that names several options, or breaks off while naming them, has not yet picked one.
    picked = len({found[1] for found in named}) == 1 and not (completion.cut_off and named[0].start() > 24)
    if picked and named[0][1] in LETTERS[:count]:
        return named[0].start(1)
    raise BadReply("the reply was cut off" if completion.cut_off else "the reply did not pick an option")


def _answer_token(completion: Completion, text: str, count: int) -> ReplyToken:
    # Some servers list the tokens of a thought that they have taken out of the text.
    spelt = "".join(token.text for token in completion.tokens)
    start = spelt.rfind(text)
    if start >= 0:
        place = start + _find_letter(text, count, completion)
    else:
        start = _thought_end(spelt)
        place = start + _find_letter(spelt[start:], count, completion)
    for token in completion.tokens:
        place -= len(token.text)
        if place < 0:
            break
    return token
