"""What the rest of hitrate knows of a judge."""

from typing import Protocol

from hitrate.domain.question import Question
from hitrate.domain.verdict import Verdict


class Judge(Protocol):
    """Synchronous, and safe to call from many threads."""

    @property
    def name(self) -> str:
        """Without a fingerprint: `openai:some-model` or `panel:NAME`."""

    def check(self) -> None:
        """Raise `JudgeUnavailable` if something must first be installed or set. Uses no network."""

    def judge(self, question: Question, *, explain: bool) -> Verdict:
        """Raises `JudgeFailed`, `JudgeUnavailable` or `TooLarge` rather than guess a score."""

    def close(self) -> None: ...
