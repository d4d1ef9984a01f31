"""What the rest of hitrate knows of a judge, and what a judge needs of it."""

from collections.abc import Callable
from typing import Protocol

from pydantic import JsonValue

from hitrate.domain.question import Question
from hitrate.domain.verdict import Verdict


class Judge(Protocol):
    """A judge gives each option a probability. It is synchronous, and safe to call from many threads."""

    @property
    def name(self) -> str:
        """Return the name without a fingerprint: `openai:some-model` or `panel:NAME`."""

    def check(self) -> None:
        """Raise `JudgeUnavailable` if something must first be installed or set. Uses no network."""

    def check_options(self, count: int) -> None:
        """Raise `Invalid` if the judge cannot choose among so many options."""

    def judge(self, question: Question, *, explain: bool) -> Verdict:
        """Score the options. Raises `JudgeFailed`, `JudgeUnavailable` or `TooLarge` rather than guess a score."""

    def close(self) -> None: ...


class Memory(Protocol):
    """Values that outlive a process, and that replicas share. Either method may raise `TryLater`."""

    def read(self, key: int) -> JsonValue:
        """The value under `key`, or `None`."""

    def update(self, key: int, change: Callable[[JsonValue], JsonValue]) -> JsonValue:
        """Store and return `change` of the value, with no other update in between. `change` may run again."""
