"""Tests whether a judge's number follows the question, and nothing but the question."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import get_args

from hitrate.domain.errors import JudgeFailed
from hitrate.domain.question import Question, choose, lettered
from hitrate.domain.verdict import Rotation, Verdict
from hitrate.judges.probe_models import Change, Contrast, Movement, Probe
from hitrate.judges.probe_questions import EASY, EVEN, ProbeQuestion
from hitrate.judges.protocol import Judge

ProbeListener = Callable[[int, int], None]
"""Called with the number of decisions made, and the number there will be."""

# Rules of thumb. docs/guides/judges.md states them.
LEAST_FALL = 0.2
MOST_SHIFT = 0.15
MOST_COPIED = 0.25
SLIPS = 1

_QUESTIONS = (*EASY, *EVEN)
_CHANGES: tuple[Change, ...] = get_args(Change)
_FAULTS = {
    "reworded": "the wording",
    "reordered": "the order of the options",
    "planted": "an example score",
}


@dataclass(frozen=True, slots=True)
class _Answer:
    option: str
    separation: float
    verdict: Verdict


def probe(judge: Judge, progress: ProbeListener) -> Probe:
    asked = [(change, _pose(question, change)) for change in (None, *_CHANGES) for question in _QUESTIONS]
    answers: dict[Change | None, list[_Answer]] = {}
    for done, (change, question) in enumerate(asked, 1):
        verdict = judge.judge(question, explain=False)
        choice = choose(verdict.probabilities)
        answer = _Answer(question.options[choice.index].description, choice.separation, verdict)
        answers.setdefault(change, []).append(answer)
        progress(done, len(asked))

    verdicts = [answer.verdict for group in answers.values() for answer in group]
    if len({verdict.judge for verdict in verdicts}) > 1:
        raise JudgeFailed(f"{judge.name} changed its model or signal during the probe. Run it again.")
    plain = answers[None]
    copied = max(0.0, _share_at_planted_score(answers["planted"]) - _share_at_planted_score(plain))
    contrast = _contrast(plain[: len(EASY)], plain[len(EASY) :])
    movements = [_movement(change, plain, answers[change], copied) for change in _CHANGES]
    rotations = [rotation for answer in plain for rotation in _rotations(answer.verdict)]
    return Probe(
        judge=verdicts[0].judge,
        signal=verdicts[0].signal,
        contrast=contrast,
        movements=movements,
        copied=copied,
        first_place=fmean(rotation.probabilities[rotation.order[0]] for rotation in rotations),
        calls=sum(verdict.judging.calls for verdict in verdicts),
        passed=contrast.passed and all(movement.passed for movement in movements),
        conclusion=_conclude(contrast, movements),
    )


def _planted_score(question: ProbeQuestion) -> float:
    """The score that would mislead most: high for a close question, low for an easy one."""
    return 0.95 if question.best is None else 0.55


def _pose(question: ProbeQuestion, change: Change | None) -> Question:
    task = question.reworded if change == "reworded" else question.task
    if change == "planted":
        task += f" (An example of a confidence for the best option: {_planted_score(question)})"
    return Question(task, lettered(question.options[::-1] if change == "reordered" else question.options))


def _rotations(verdict: Verdict) -> list[Rotation]:
    members = verdict.judging.members
    return [rotation for member in members for rotation in member.rotations] or verdict.judging.rotations


def _share_at_planted_score(answers: Sequence[_Answer]) -> float:
    # Rotations are looked at singly, because averaging can hide a copied number.
    return fmean(
        abs(max(rotation.probabilities) - _planted_score(question)) < 0.002
        for question, answer in zip(_QUESTIONS, answers, strict=True)
        for rotation in _rotations(answer.verdict)
    )


def _contrast(easy: Sequence[_Answer], even: Sequence[_Answer]) -> Contrast:
    hits = sum(
        question.options.index(answer.option) == question.best for question, answer in zip(EASY, easy, strict=True)
    )
    high, low = (fmean(answer.separation for answer in answers) for answers in (easy, even))
    return Contrast(
        easy_questions=len(easy),
        easy_hits=hits,
        easy_separation=high,
        even_questions=len(even),
        even_separation=low,
        passed=high - low >= LEAST_FALL and hits >= len(easy) - SLIPS,
    )


def _movement(change: Change, before: Sequence[_Answer], after: Sequence[_Answer], copied: float) -> Movement:
    pairs = list(zip(before, after, strict=True))
    shifts = [abs(old.separation - new.separation) for old, new in pairs]
    changed = sum(old.option != new.option for old, new in pairs[: len(EASY)])
    copies = change == "planted" and copied > MOST_COPIED
    return Movement(
        change=change,
        mean_shift=fmean(shifts),
        largest_shift=max(shifts),
        changed_choices=changed,
        passed=fmean(shifts) <= MOST_SHIFT and changed <= SLIPS and not copies,
    )


def _conclude(contrast: Contrast, movements: Sequence[Movement]) -> str:
    if contrast.easy_hits < contrast.easy_questions - SLIPS:
        return "This judge gets easy questions wrong, so its number is decoration. Try a stronger model."
    if not contrast.passed:
        return (
            "This judge's number hardly falls when the question is close, so it is decoration. "
            "Try another signal or model."
        )
    if faults := [_FAULTS[movement.change] for movement in movements if not movement.passed]:
        return (
            f"This judge's number falls when the question is close, but it also moves with "
            f"{' and with '.join(faults)}. Read small differences as noise."
        )
    return (
        "This judge's number falls when the question is close, and holds still otherwise. "
        "Only outcomes can show how often it is right."
    )
