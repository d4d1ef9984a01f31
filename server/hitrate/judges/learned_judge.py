"""The learned judge as it is configured. What it has learnt is in a ledger, which `learning/` reads."""

from typing import TYPE_CHECKING, Protocol

from hitrate.domain.errors import Invalid
from hitrate.domain.question import Question
from hitrate.domain.verdict import Verdict
from hitrate.judges.fingerprint import fingerprinted

if TYPE_CHECKING:
    from hitrate.judges.embedding import Embedder

# Raise it when a change to the scoring makes scores mean something else, so that proofs start again.
_METHOD = 1
_MODEL_DIGITS = 16


class LearnedJudge:
    def __init__(self, name: str, embedder: "Embedder") -> None:
        self.name, self.embedder = name, embedder

    @property
    def full_name(self) -> str:
        """The name with its fingerprint, which depends on the model's files and not on what it has learnt."""
        return fingerprinted(self.name, self.embedder.digest, _METHOD)

    @property
    def model(self) -> str:
        """The mark that its examples carry, since another model's vectors mean nothing to it."""
        return self.embedder.digest[:_MODEL_DIGITS]

    def check(self) -> None:
        if not self.embedder.is_loaded:
            self.embedder.find()

    def check_options(self, count: int) -> None:
        """Take any number of options that a request may hold."""

    def judge(self, question: Question, *, explain: bool) -> Verdict:
        raise Invalid(
            f"The judge {self.name} answers from one category's outcomes, so it cannot be asked outside a ledger. "
            "`hitrate bins` shows what its scores mean there."
        )

    def close(self) -> None:
        """Leave the model loaded, since the process shares it."""


class Learning(Protocol):
    """What learned judges know of each project and category."""

    def judge(self, judge: LearnedJudge, project: str, category: str, question: Question, *, explain: bool) -> Verdict:
        """Score the options from the outcomes that have been committed so far."""

    def catch_up(self) -> None:
        """Apply the ledger's changes to everything that is in memory."""
