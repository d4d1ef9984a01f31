"""One record for each way of getting probabilities from a model."""

from collections.abc import Callable
from dataclasses import dataclass

from hitrate.domain.verdict import ModelSignal
from hitrate.judges import prompts, replies
from hitrate.judges.chat import Ask, Completion


@dataclass(frozen=True, slots=True)
class SignalMethod:
    prompt: Callable[[str, int], Ask]
    """Makes the request from the question as shown and the number of options."""
    reader: Callable[[Completion, int], list[float]]
    default_temperature: float = 0.0
    takes_votes: bool = False
    """Whether each rotation is sampled `votes` times, and not once."""
    needs_logprobs: bool = False


SIGNALS: dict[ModelSignal, SignalMethod] = {
    "logprob": SignalMethod(prompts.for_letter, replies.read_logprobs, needs_logprobs=True),
    "verbalized": SignalMethod(prompts.for_probabilities, replies.read_stated),
    "votes": SignalMethod(prompts.for_letter, replies.read_vote, default_temperature=1.0, takes_votes=True),
}


def best_signal(*, has_logprobs: bool) -> ModelSignal:
    return "logprob" if has_logprobs else "verbalized"
