"""What a judge answers."""

from typing import Literal

from hitrate.domain.examples import Example
from hitrate.domain.fields import Reply

ModelSignal = Literal["logprob", "verbalized", "votes"]
"""The ways of getting probabilities from a language model."""
Signal = Literal[ModelSignal, "similarity"]


class Rotation(Reply):
    """One pass of a judge over the options in one order."""

    order: list[int]
    """The options' indexes in the order shown."""
    probabilities: list[float]
    """In the caller's order of options."""


class Member(Reply):
    """The answer of one judge on a panel."""

    judge: str
    probabilities: list[float]
    rotations: list[Rotation]


class SimilarDecision(Reply):
    """An earlier decision that the learned judge found to be like this one."""

    job_id: str
    similarity: float
    """The cosine of the two tasks' vectors, which is 1 for the same text."""


class Judging(Reply):
    """How a verdict came about. It holds no user's text, so erasure leaves it."""

    rotations: list[Rotation] = []
    members: list[Member] = []
    disagreement: float | None = None
    """For a panel, from 0 to 1: how far its members differ. High calls for more information."""
    doubt: float | None = None
    """For a panel, from 0 to 1: the doubt that its members share. High calls for a person."""
    similar: list[SimilarDecision] = []
    """For the learned judge: the most similar earlier decisions whose answers were known."""
    calls: int = 0
    input_tokens: int | None = None
    output_tokens: int | None = None


class Verdict(Reply):
    judge: str
    """The judge's name, then `@` and its fingerprint."""
    signal: Signal
    probabilities: list[float]
    """One for each option, in the caller's order. They sum to 1."""
    rationale: str | None = None
    judging: Judging
    example: Example | None = None
    """What the learned judge keeps, to learn from the outcome."""
    knew_answer: bool = False
    """Whether the judge had already learnt the answer to this very task, so that a proof must not read it."""
