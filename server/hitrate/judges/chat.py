"""What a judge needs of a model, whatever its wire format."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

LIMIT_NAMES = frozenset({"max_tokens", "max_completion_tokens"})


@dataclass(frozen=True, slots=True)
class Ask:
    """One request to a model."""

    system: str
    user: str
    max_tokens: int
    temperature: float = 0.0
    schema: dict[str, Any] | None = None
    logprobs: bool = False
    openings: tuple[str, ...] = ()
    """How each sentence of the reply should begin. Only a local model can be held to this."""
    without: frozenset[str] = frozenset()
    """The parameters that the provider refuses, by their names in its wire format."""


@dataclass(frozen=True, slots=True)
class ReplyToken:
    text: str
    top: tuple[tuple[str, float], ...]
    """The likeliest tokens at this place, each with its probability."""
    probability: float | None = None
    """Its own, which some servers give only here and not in `top`."""


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    model: str
    """What really ran: the name that the provider reports, or a digest of local weights."""
    temperature: float | None
    """`None` where the provider refused ours and used its own."""
    cut_off: bool = False
    refused: bool = False
    thought: bool = False
    """Whether the provider reports thinking that is not in `text`."""
    tokens: tuple[ReplyToken, ...] = ()
    calls: int = 1
    input_tokens: int | None = None
    output_tokens: int | None = None


class ChatModel(Protocol):
    @property
    def has_logprobs(self) -> bool:
        """False where the wire format has no token probabilities at all."""

    @property
    def least_max_tokens(self) -> int:
        """The lowest limit on a reply that is worth sending."""

    def check(self) -> None: ...

    def complete(self, ask: Ask) -> Completion:
        """Make one attempt. Raises `Transient` where another may succeed, or `ParameterRefused`."""

    def close(self) -> None: ...


@runtime_checkable
class LetterReader(Protocol):
    """A model whose probabilities can be read directly, for all rotations at once."""

    def read_letters(self, asks: Sequence[Ask], count: int) -> list[Completion]:
        """Return for each ask a completion of one token, whose `top` holds the first `count` letters."""


class Transient(Exception):
    """A failure that may clear. Its message is our own wording, so it holds no key and no user's text."""

    def __init__(self, reason: str, retry_after_seconds: float | None = None) -> None:
        super().__init__(reason)
        self.retry_after_seconds = retry_after_seconds


class BadReply(Transient):
    """The model answered, but not with anything that can be scored."""


class ParameterRefused(Exception):
    def __init__(self, parameter: str) -> None:
        self.parameter = parameter


class LogprobsLeftOut(Exception):
    """One reply lacks the token probabilities that were asked for."""


class NoLogprobs(Exception):
    """The model cannot be scored by token probabilities."""
