"""How alike two English answers are, once no conflict has been found between them."""

from hitrate.meaning.reading import Reading

SAME_FROM = 0.5
"""Answers whose sameness reaches this are taken to mean the same."""

_SYNONYM_COSINE = 0.55
_SAME_VERDICT = 0.75
_WEIGHT_OF_UNLIKE = 0.2


def coverage(reading: Reading, other: Reading) -> float:
    """Return the share of an answer's weight that is in words which the other has too."""
    total = sum(weight for _, weight in reading.weights)
    return sum(weight for word, weight in reading.weights if other.has(word)) / total if total else 0.0


def same_verdict(first: Reading, second: Reading) -> bool:
    """Say whether both say yes, or both say no."""
    verdicts = {False if one.verdict is None and one.negative else one.verdict for one in (first, second)}
    return len(verdicts) == 1 and (first.verdict, second.verdict) != (None, None)


def adds_to_question(reading: Reading) -> bool:
    return any(not word.given for word in reading.content)


def similarity(first: Reading, second: Reading, cosine: float, replacement: float | None) -> float:
    """Combine the words that two answers share with the cosine of their embeddings, from 0 to 1.

    `replacement` is the cosine of the two words, where one word is all that parts the answers.
    """
    both_add = adds_to_question(first) and adds_to_question(second)
    if same_verdict(first, second) and not both_add:
        return 1.0
    # One answer may explain at length what the other only names. One that only repeats the question is in any other.
    words = (max if both_add else min)(coverage(first, second), coverage(second, first))
    score = max(_ramp(words, 0.1, 0.9), _ramp(cosine, 0.35, 0.95))
    # Embeddings can't tell a synonym from another member of its class, such as a second colour. So a close word
    # passes only where the answers have a name or a number to agree on.
    anchored = any((w.name or w.kind is not None) and not w.given and second.has(w) for w in first.content)
    if replacement is not None and not (anchored and replacement >= _SYNONYM_COSINE):
        return score * _WEIGHT_OF_UNLIKE
    if same_verdict(first, second):
        return max(score, _SAME_VERDICT)
    # Texts on one subject are always a little alike, and many of them must not add up to agreement.
    return score if score >= SAME_FROM else score * _WEIGHT_OF_UNLIKE


def _ramp(value: float, low: float, high: float) -> float:
    return min(1.0, max(0.0, (value - low) / (high - low)))
