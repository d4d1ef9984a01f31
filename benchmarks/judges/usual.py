"""The recipe that hitrate is compared with: one order, and "state your confidence"."""

import re

from hitrate.domain.question import Question
from hitrate.judges import prompts, replies
from hitrate.judges.chat import Ask, BadReply, Completion
from hitrate.judges.meter import Meter
from hitrate.judges.provider_quirks import ProviderQuirks
from hitrate.judges.scorer import Scorer

_REQUEST = (
    "Which option is best? Give its letter, and state your confidence as a percentage. "
    'Reply in two lines, the first beginning "Answer:" and the second "Confidence:".'
)
# A small local model is held to the form, so that it does not lose for being unreadable.
_OPENINGS = ("Answer:", "\nConfidence:")
_LETTER = re.compile(r"(?i:answer)\W+(?:(?i:option)\W+)?([AB])\b")
_CONFIDENCE = re.compile(r"(?i:confidence)\D{0,20}(\d+(?:\.\d+)?)\s*(%?)")
_LOCAL_TOKENS = 5


def ask_usual(scorer: Scorer, question: Question, meter: Meter, quirks: ProviderQuirks) -> tuple[int, float]:
    """The index of the option chosen, and the confidence stated."""
    shown = prompts.show(question.task, [option.description for option in question.options])
    # A local model's limit is for each line, and it would fill any more with the option's text.
    most = _LOCAL_TOKENS if scorer.name.startswith("local:") else 64
    ask = Ask(prompts.SYSTEM, f"{shown}\n\n{_REQUEST}", most, openings=_OPENINGS)
    return scorer.retrier.ask(ask, read_usual, meter, quirks)[0]


def read_usual(completion: Completion) -> tuple[int, float]:
    text = replies.read_text(completion)
    letter, stated = _LETTER.search(text), _CONFIDENCE.search(text)
    if not letter or not stated or float(stated[1]) > 100:
        raise BadReply("the reply had no letter or no confidence")
    number = float(stated[1])
    return "AB".index(letter[1]), number / 100 if stated[2] or number > 1 else number
