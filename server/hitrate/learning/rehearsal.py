"""Running the learned judge over questions whose answers are known, as `replay` does."""

from collections import defaultdict
from functools import partial

from hitrate.domain.choices import key_of_option
from hitrate.domain.question import Question
from hitrate.domain.verdict import Verdict
from hitrate.judges.learned_judge import LearnedJudge
from hitrate.learning.category_judge import CategoryJudge, lesson_of


class Rehearsal:
    """A learned judge that starts from nothing, and learns each answer only after it has given its own.

    It reads and writes no ledger, so it is never scored on what the live judge has learnt.
    """

    def __init__(self, judge: LearnedJudge) -> None:
        self._categories: dict[str, CategoryJudge] = defaultdict(partial(CategoryJudge, judge))
        self._count = 0

    def answer(self, category: str, job_id: str, question: Question, best_index: int) -> Verdict:
        """Score the question, and then learn its answer."""
        judge = self._categories[category]
        verdict = judge.judge(question)
        assert verdict.example is not None
        self._count += 1
        example = verdict.example
        example.answer_key, example.seq = key_of_option(question.options, best_index), self._count
        example.weight = float(not verdict.knew_answer)
        judge.learn([lesson_of(job_id, example)])
        return verdict
