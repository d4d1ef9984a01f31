"""Keeping each category's learned judge in memory, and up to date with the ledger that all replicas share."""

import threading
from collections import OrderedDict
from typing import TYPE_CHECKING

from hitrate.domain.question import Question
from hitrate.domain.verdict import Verdict
from hitrate.judges.learned_judge import LearnedJudge
from hitrate.ledger.context import Ledger
from hitrate.store.database import Store

if TYPE_CHECKING:
    from hitrate.learning.follower import Follower

# Callers name categories freely, and each takes a few megabytes even when empty. One that is dropped is read again.
_CATEGORIES_IN_MEMORY = 100


class LedgerLearning:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._followers: OrderedDict[tuple[str, str, str], Follower] = OrderedDict()
        self._lock = threading.Lock()

    def judge(self, judge: LearnedJudge, project: str, category: str, question: Question, *, explain: bool) -> Verdict:
        # Imported here, since most commands never ask a judge.
        from hitrate.learning.follower import Follower

        key = (judge.full_name, project, category)
        with self._lock:
            if key not in self._followers:
                self._followers[key] = Follower(self._store, judge, project, category)
            self._followers.move_to_end(key)
            follower = self._followers[key]
            if len(self._followers) > _CATEGORIES_IN_MEMORY:
                self._followers.popitem(last=False)
        return follower.judge(question, explain=explain)

    def catch_up(self) -> None:
        with self._lock:
            followers = list(self._followers.values())
        for follower in followers:
            follower.catch_up()


def follow_examples(ledger: Ledger) -> None:
    """Bring the learned judge up to date even when nobody asks it, so that what is erased leaves memory too."""
    if ledger.judges.learning is not None:
        ledger.judges.learning.catch_up()
