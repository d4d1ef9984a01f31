"""Matches an answer against a reference text."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Literal

from hitrate.domain.errors import Invalid, TooLarge
from hitrate.judges.embedding import shared_embedder
from hitrate.judges.protocol import Judge
from hitrate.meaning.comparers import Embeds, JudgeComparer, ModelComparer, check_lengths
from hitrate.meaning.conflicts import find_conflict, replaced_word
from hitrate.meaning.reading import Reader, Reading
from hitrate.meaning.similarity import adds_to_question, coverage, same_verdict

Match = Literal["hit", "miss", "unsure"]

MOST_REFERENCES = 500
_JUDGE_IS_SURE = 0.8
_HIT_COVERAGE, _HIT_COSINE = 0.85, 0.9
_MISS_COVERAGE, _MISS_COSINE = 0.3, 0.3
_OTHER_NAME_COSINE, _OTHER_SPELLING_RATIO = 0.72, 0.75
_NAMES_COMPARED, _LETTERS_COMPARED = 8, 30


def match_reference(
    task: str, answer: str, best: str | Sequence[str], *, judge: Judge | None = None, embedder: Embeds | None = None
) -> Match:
    """Say whether the answer gives what `best` does, or what any of several references does.

    An abstention is a `miss`, unless the reference abstains too. A caller that counts abstentions apart from misses
    asks for the stance first.
    """
    texts = [text for text in dict.fromkeys([best] if isinstance(best, str) else best) if text.strip()]
    if not texts:
        raise Invalid("best is empty. Send the text of a right answer.")
    if len(texts) > MOST_REFERENCES:
        raise TooLarge(f"An answer may be matched with {MOST_REFERENCES} references. Send fewer.")
    check_lengths([answer, "".join(texts)])
    reader = Reader(task)
    given, references = reader.read(answer), [reader.read(text) for text in texts]
    if any(given.plain == reference.plain for reference in references):
        return "hit"
    if given.stance == "abstained":
        return "hit" if any(reference.stance == "abstained" for reference in references) else "miss"
    if judge:
        same = max(JudgeComparer(judge, task).sameness(given, references))
        return "hit" if same >= _JUDGE_IS_SURE else "miss" if 1 - same >= _JUDGE_IS_SURE else "unsure"
    if given.stance == "unknown":
        return "unsure"
    if any(_states(given, reference) for reference in references):
        return "hit"
    comparer = ModelComparer(embedder or shared_embedder())
    matches = {_match_loosely(given, reference, comparer) for reference in references}
    if "hit" in matches:
        return "hit"
    # A slash may part alternatives, or belong to the text as in "AC/DC". Only a person can tell.
    parts = best.split("/", MOST_REFERENCES) if isinstance(best, str) and "/" in best else []
    return "unsure" if "unsure" in matches or any(_states(given, reader.read(part)) for part in parts) else "miss"


def _spelled_alike(answer: Reading, reference: Reading) -> bool:
    """Say whether a name that only the answer has may be another spelling of one that only the reference has."""
    ours, theirs = (
        [word.key[:_LETTERS_COMPARED] for word in one.content if word.name and not other.has(word)][:_NAMES_COMPARED]
        for one, other in ((answer, reference), (reference, answer))
    )
    return any(SequenceMatcher(None, a, b).ratio() >= _OTHER_SPELLING_RATIO for a in ours for b in theirs)


def _states(answer: Reading, reference: Reading) -> bool:
    """Say whether the answer has the reference's words, with nothing against them."""
    if reference.stance in {"unknown", "abstained"}:
        return False
    if adds_to_question(reference):
        found = coverage(reference, answer) >= _HIT_COVERAGE
    else:
        found = same_verdict(answer, reference) or (bool(answer.keys) and answer.keys == reference.keys)
    return found and _may_hit(answer, reference)


def _may_hit(answer: Reading, reference: Reading) -> bool:
    """Say whether the answer has the reference's numbers, and neither contradicts it nor offers an alternative."""
    if any(word.kind is not None and not word.given and not answer.has(word) for word in reference.content):
        return False
    offers = any(
        middle.key == "or"
        and all(w.may_be_name or w.kind is not None for w in (one, other))
        and reference.has(one) != reference.has(other)
        for one, middle, other in zip(answer.words, answer.words[1:], answer.words[2:], strict=False)
    )
    opening = [word for word in answer.content if word.sentence == 0 and word.name and not word.given]
    leads_elsewhere = bool(opening) and not any(
        word.sentence == 0 and not word.given and reference.has(word) for word in answer.content
    )
    return not (offers or leads_elsewhere or find_conflict(answer, reference) or replaced_word(answer, reference))


def _match_loosely(answer: Reading, reference: Reading, comparer: ModelComparer) -> Match:
    if reference.stance == "unknown":
        return "unsure"
    conflict = find_conflict(answer, reference)
    shared = coverage(reference, answer)
    if conflict == "number" or (conflict == "negation" and len(answer.content) <= 2 * len(reference.content) + 8):
        return "miss"
    cosine = comparer.closeness(answer, reference)
    if conflict == "name":
        apart = cosine < _OTHER_NAME_COSINE and shared < _HIT_COVERAGE and not _spelled_alike(answer, reference)
        return "miss" if apart else "unsure"
    if cosine >= _HIT_COSINE and adds_to_question(reference) and _may_hit(answer, reference):
        return "hit"
    return "miss" if cosine < _MISS_COSINE and shared < _MISS_COVERAGE and reference.verdict is None else "unsure"
