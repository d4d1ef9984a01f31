"""The only two things that tests fake: the judge and the clock."""

import threading
from datetime import UTC, datetime, timedelta

from hitrate.domain.verdict import Judging, Verdict
from hitrate.judges.registry import Judges


class Clock:
    def __init__(self):
        self.now = datetime(2026, 3, 1, 12, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **length):
        self.now += timedelta(**length)

    def after(self, **length):
        return (self.now + timedelta(**length)).isoformat()


class ScriptedJudge:
    """Gives the first option 0.9 until told otherwise. Clear `gate` to hold it back."""

    name = "test:scripted"

    def __init__(self):
        self.script = None
        self.questions = []
        self.gate = threading.Event()
        self.gate.set()

    def answers(self, script):
        """A list of probabilities, an error to raise, or a function from the question to either."""
        self.script = script

    def check(self):
        pass

    def check_options(self, count):
        pass

    def judge(self, question, *, explain):
        self.questions.append(question)
        assert self.gate.wait(30)
        answer = self.script(question) if callable(self.script) else self.script
        if isinstance(answer, Exception):
            raise answer
        others = len(question.options) - 1
        return Verdict(
            judge=f"{self.name}@abc123",
            signal="logprob",
            probabilities=answer or [0.9] + [0.1 / others] * others,
            rationale="Because the script says so." if explain else None,
            judging=Judging(calls=1),
        )

    def close(self):
        pass


class ScriptedJudges(Judges):
    def __init__(self, config, judge):
        super().__init__(config)
        self.scripted = judge

    def for_category(self, category):
        return self.scripted

    def runs(self, name):
        return name.partition("@")[0] == self.scripted.name or super().runs(name)
