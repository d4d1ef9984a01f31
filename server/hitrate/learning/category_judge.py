"""The learned judge for one category: from a question to a verdict, with no ledger."""

import threading
from collections import OrderedDict
from collections.abc import Sequence

import numpy as np

from hitrate.domain import limits
from hitrate.domain.choices import key_of_choice, key_of_option
from hitrate.domain.digests import digest
from hitrate.domain.examples import SIMILARITY, Example
from hitrate.domain.question import Option, Question
from hitrate.domain.verdict import Judging, SimilarDecision, Verdict
from hitrate.judges.learned_judge import LearnedJudge
from hitrate.learning.learner import Learner, Lesson, Scored
from hitrate.learning.stats.features import OptionSet
from hitrate.learning.stats.neighbours import Labelled
from hitrate.learning.stats.vectors import Floats, Rounded, decode, encode, rounded

_OPTIONS_KEPT = 2 * limits.OPTIONS
_LITTLE_SUPPORT = 0.5


class CategoryJudge:
    """Answers from the lessons that it is given. Any number of threads may use it."""

    def __init__(self, judge: LearnedJudge) -> None:
        self._judge = judge
        self._learner = Learner(judge.embedder.dimensions)
        self._option_vectors: OrderedDict[int, Floats] = OrderedDict()
        self._last_options: tuple[int, OptionSet] | None = None
        self._lock, self._options_lock = threading.Lock(), threading.Lock()

    def judge(self, question: Question, *, explain: bool = False) -> Verdict:
        [vector] = embed_tasks(self._judge, [question.task])
        options = self._option_set(question.options)
        with self._lock:
            scored = self._learner.score(vector, options)
        similar = [SimilarDecision(job_id=job_id, similarity=round(cosine, 3)) for job_id, cosine in scored.similar]
        return Verdict(
            judge=self._judge.full_name,
            signal=SIMILARITY,
            probabilities=scored.probabilities,
            rationale=_rationale(scored) if explain else None,
            judging=Judging(similar=similar if explain else []),
            example=Example(model=self._judge.model, vector=encode(vector), candidates=scored.candidates),
            knew_answer=scored.knew_answer,
        )

    def learn(self, lessons: Sequence[Lesson]) -> None:
        with self._lock:
            self._learner.learn(lessons)

    def unlearn(self, job_ids: Sequence[str]) -> None:
        with self._lock:
            self._learner.unlearn(job_ids)

    def erase(self, job_ids: Sequence[str]) -> None:
        """Drop all that came from these decisions' text. Any option may have been theirs, so all options go."""
        with self._lock:
            self._learner.erase(job_ids)
        self.forget_options()

    def forget_options(self) -> None:
        with self._options_lock:
            self._option_vectors.clear()
            self._last_options = None

    def _option_set(self, options: Sequence[Option]) -> OptionSet:
        """Return the options' keys and vectors, embedding only texts that have not come lately."""
        listed = digest([option.id for option in options], [option.description for option in options])
        if (last := self._last_options) and last[0] == listed:
            return last[1]
        text_keys = [key_of_choice(option.description) for option in options]
        keys = [(key_of_option(options, index) or key, key) for index, key in enumerate(text_keys)]
        with self._options_lock:
            kept = self._option_vectors
            # A label such as card_arrival reads better to the model as words.
            new = {k: o.description.replace("_", " ") for k, o in zip(text_keys, options, strict=True) if k not in kept}
            kept.update(zip(new, map(np.copy, self._judge.embedder.embed(list(new.values()))), strict=True))
            for key in text_keys:
                kept.move_to_end(key)
            found = OptionSet(keys, np.array([kept[key] for key in text_keys]))
            self._last_options = listed, found
            while len(kept) > _OPTIONS_KEPT:
                kept.popitem(last=False)
        return found


def embed_tasks(judge: LearnedJudge, tasks: Sequence[str]) -> Rounded:
    return rounded(judge.embedder.embed(tasks))


def lesson_of(job_id: str, example: Example) -> Lesson:
    """Turn an example whose vector and answer are known into a lesson."""
    assert example.vector is not None
    assert example.answer_key is not None
    labelled = Labelled(job_id, decode(example.vector), example.answer_key, example.ruled_out)
    return Lesson(labelled, example.seq, example.candidates, example.weight)


def _rationale(scored: Scored) -> str:
    if not scored.examples:
        return "It has learnt no outcomes in this category, so it went by the options' own text."
    basis = f"It went by {scored.examples:,} earlier {'answer' if scored.examples == 1 else 'answers'}"
    if scored.knew_answer:
        return f"{basis}, one of them to this very task, so no proof reads this decision."
    if scored.support < _LITTLE_SUPPORT:
        return f"{basis}, and too few are like this task for a high separation."
    return f"{basis}."
