"""One category's learned judge, following the ledger's examples."""

import threading
from collections.abc import Sequence

from hitrate.domain.question import Question
from hitrate.domain.text_rules import NO_RULE
from hitrate.domain.verdict import Verdict
from hitrate.judges.learned_judge import LearnedJudge
from hitrate.learning.category_judge import CategoryJudge, lesson_of
from hitrate.learning.queries.changes import Change, list_changes
from hitrate.store.database import Store
from hitrate.store.text_rules import read_text_rules

_READ_AT_ONCE = 2_000


class Follower:
    def __init__(self, store: Store, judge: LearnedJudge, project: str, category: str) -> None:
        self._store, self._project, self._category = store, project, category
        self._model, self._judge = judge.model, CategoryJudge(judge)
        self._revision = 0
        self._lock = threading.Lock()

    def judge(self, question: Question, *, explain: bool) -> Verdict:
        stores_text = self.catch_up()
        try:
            return self._judge.judge(question, explain=explain)
        finally:
            if not stores_text:
                self._judge.forget_options()

    def catch_up(self) -> bool:
        """Apply every change that has been committed, and tell whether the category may keep text."""
        with self._lock:
            while True:
                with self._store.reading() as tx:
                    changes = list_changes(tx, self._project, self._category, self._revision, _READ_AT_ONCE)
                    rule = read_text_rules(tx, self._project).get(self._category, NO_RULE)
                if changes:
                    self._apply(changes)
                    self._revision = changes[-1].example.revision
                if len(changes) < _READ_AT_ONCE:
                    return rule.store_text

    def _apply(self, changes: Sequence[Change]) -> None:
        lessons = {
            job_id: lesson_of(job_id, example)
            for job_id, _, example in changes
            if example.answer_key is not None and example.model == self._model
        }
        if erased := [change.job_id for change in changes if change.erased]:
            self._judge.erase(erased)
        self._judge.unlearn([change.job_id for change in changes if change.job_id not in lessons])
        self._judge.learn(list(lessons.values()))
