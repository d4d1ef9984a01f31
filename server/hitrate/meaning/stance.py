"""Whether an English answer is direct, hedges or abstains."""

import re

from hitrate.domain.rows import Stance as Stance
from hitrate.meaning.language import is_english

_ADVERB = r"(?:(?:really|honestly|simply|just|currently|actually|still|unfortunately|entirely|quite|completely) )?"
_CANNOT = r"(?:cannot|can not|could not|will not be able to|(?:am|are|was|were) (?:unable|not able) to)"
_KNOWLEDGE = r"(?:information|info|data|context|details|knowledge|answer|idea|clue)"
_ABSTAINS = re.compile(
    rf"\b(?:i|we) {_ADVERB}(?:do not {_ADVERB}(?:know|recall|remember|understand|have access)"
    rf"|(?:do not have|have no|lack|did not find|found no) (?:\w+[ -]){{0,3}}{_KNOWLEDGE}"
    rf"|(?:am|are) (?:not {_ADVERB}(?:sure|certain|aware|familiar)|unsure|uncertain)|have no way"
    rf"|(?:{_CANNOT}|will not|(?:must|have to) decline to|would rather not) (?:\w+ly )?"
    r"(?:answer|say|tell|help|assist|determine|find|provide|give (?:you )?an? (?:\w+ )?answer|comment|recall|know"
    r"|confirm|verify|identify|comply|discuss|advise|be sure))\b"
    rf"|\b(?:not enough|insufficient|not sufficient|there is no) (?:\w+ )?{_KNOWLEDGE}\b"
    r"|\b(?:cannot|can not) be (?:determined|answered)"
    r"|\b(?:impossible|not possible|hard) to (?:say|tell|know|determine)\b"
    r"|\b(?:context|documents?|passages?|text|sources?|documentation) (?:provided )?(?:does|do) not "
    r"(?:say|mention|contain|specify|provide|state|cover)\b"
    r"|\b(?:outside|beyond) (?:of )?my (?:knowledge|scope|expertise)|\bthe answer is (?:unknown|unclear|not known)"
    r"|^\W{0,9}(?:sorry\W{1,3})?(?:no idea|no clue|not sure|unsure|do not know|dunno|idk|(?:cannot|unable to) "
    r"(?:say|answer|determine))\b"
    r"|^\W{0,9}(?:it is )?(?:unknown|unclear|not known|n/a|no answer|no comment|unanswerable|who knows)\W{0,9}$"
)
_HEDGES = re.compile(
    r"\b(?:i (?:think|believe|guess|suspect|suppose|assume|would (?:guess|say))|(?:my|best) guess|had to guess"
    r"|probably|possibly|perhaps|maybe|presumably|(?<!less )(?<!more )likely"
    r"|(?:might|could|may) (?:well )?be(?! \w+ed\b)"
    r"|(?:it|that|this) (?:seems|appears (?:to|that))|(?:seems|appears) to be|as far as i (?:know|can tell)"
    r"|if i (?:recall|remember|am not mistaken)|(?:best of|to) my knowledge|(?:fairly|pretty|not 100%) (?:sure|certain)"
    r"|it is (?:unclear|not clear|uncertain))\b"
)
_GOES_ON = re.compile(r"\b(?:but|however|though|although)\b")
_REFERS_ON = re.compile(
    r"\b(?:you|your|please|contact|sorry|apologi[sz]e|happy|glad|recommend|suggest|thanks?|hi|hello|question"
    r"|afraid|unfortunately|an ai|language model|let me|i (?:can|will))\b"
)
_CONTRACTIONS = {"can't": "cannot", "won't": "will not", "n't": " not", "i'm": "i am", "'re": " are", "'ve": " have"}
_CONTRACTIONS |= {"i'd": "i would", "it's": "it is", "there's": "there is", "that's": "that is", "dont": "do not"}
_QUOTATION = re.compile(r'(?<=\w )["“][^"“”]{1,200}["”]')
_CONTRACTION = re.compile("|".join(_CONTRACTIONS))


def find_stance(answer: str, task: str = "") -> Stance:
    """Say whether the answer's words hedge or abstain. An empty answer abstains."""
    return stance_in(answer, english=is_english(answer, expected=is_english(task)))


def stance_in(answer: str, *, english: bool) -> Stance:
    """Find the stance of an answer whose language is known."""
    text = " ".join(answer.lower().replace("’", "'").split())
    text = _CONTRACTION.sub(lambda found: _CONTRACTIONS[found[0]], text)
    text = _QUOTATION.sub("it", text)
    if not text.strip(".?-… "):
        return "abstained"
    if refusal := _ABSTAINS.search(text):
        return "hedged" if _answers_too(text[: refusal.start()], text[refusal.end() :]) else "abstained"
    if not english:
        return "unknown"
    return "hedged" if _HEDGES.search(text) else "direct"


def _answers_too(before: str, after: str) -> bool:
    """Say whether the words around a refusal give an answer, beyond a greeting or where else to ask."""
    clauses = re.split(r"[.!?;] |, but ", before)[:-1] + _GOES_ON.split(after)[1:]
    clauses += [sentence for sentence in after.split(". ") if _HEDGES.search(sentence)]
    return any(clause.strip() and not _REFERS_ON.search(clause) and not _ABSTAINS.search(clause) for clause in clauses)
