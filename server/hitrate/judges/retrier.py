"""Asks a model until its reply can be read, or it is time to give up."""

from collections.abc import Callable
from dataclasses import replace
from typing import Generic, TypeVar

from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception,
    stop_after_attempt,
    wait_exponential,
    wait_random,
)

from hitrate.domain.errors import JudgeFailed, TooLarge
from hitrate.domain.phrases import counted
from hitrate.judges.chat import (
    Ask,
    BadReply,
    ChatModel,
    Completion,
    LogprobsLeftOut,
    NoLogprobs,
    ParameterRefused,
    Transient,
)
from hitrate.judges.meter import Meter
from hitrate.judges.provider_quirks import ProviderQuirks, with_refusal
from hitrate.judges.reply_limit import ThinkingBudget

Answer = TypeVar("Answer")
Sleep = Callable[[float], None]

LONGEST_WAIT_SECONDS = 120
# A gateway may spread requests over hosts of which only some give token probabilities.
LOGPROB_TRIES = 5
_backoff = wait_exponential(multiplier=0.5, max=8) + wait_random(0, 0.5)


class Retrier:
    def __init__(self, name: str, model: ChatModel, attempts: int, sleep: Sleep) -> None:
        self._name = name
        self._model = model
        self._attempts = attempts
        self._sleep = sleep

    def ask(
        self, ask: Ask, read: Callable[[Completion], Answer], meter: Meter, quirks: ProviderQuirks
    ) -> tuple[Answer, Completion]:
        """Return the answer and the reply that held it. What is learnt about the provider is noted in `quirks`."""
        exchange = _Exchange(self._name, self._model, ask, read, meter, quirks)
        retrying = Retrying(
            retry=retry_if_exception(_worth_waiting_for),
            stop=stop_after_attempt(self._attempts),
            wait=_wait_seconds,
            sleep=self._sleep,
            reraise=True,
        )
        try:
            return retrying(exchange.attempt)
        except Transient as error:
            tries = counted(exchange.attempts, "attempt")
            wait = error.retry_after_seconds
            advice = f" It asks for a wait of {wait:.0f} s." if wait else ""
            raise JudgeFailed(f"{self._name} gave no answer in {tries}: {error}.{advice}") from error


class _Exchange(Generic[Answer]):
    """Makes the requests for one `Ask`. One that only shows how the provider must be asked uses up no attempt."""

    def __init__(
        self,
        name: str,
        model: ChatModel,
        ask: Ask,
        read: Callable[[Completion], Answer],
        meter: Meter,
        quirks: ProviderQuirks,
    ) -> None:
        self._name, self._model, self._read, self._meter, self._quirks = name, model, read, meter, quirks
        self._ask = replace(ask, max_tokens=max(ask.max_tokens, model.least_max_tokens), without=quirks.refused)
        self._thinking_budget = ThinkingBudget(quirks.thinking_tokens)
        self._refusals: set[str] = set()
        self._without_logprobs = 0
        self.attempts = 0

    def attempt(self) -> tuple[Answer, Completion]:
        self.attempts += 1
        while True:
            try:
                return self._send()
            except ParameterRefused as refusal:
                self._leave_out(refusal.parameter)
            except LogprobsLeftOut:
                self._count_missing_logprobs()
            except TooLarge:
                if not self._thinking_budget.shrink():
                    raise

    def _send(self) -> tuple[Answer, Completion]:
        completion = self._model.complete(
            replace(self._ask, max_tokens=self._ask.max_tokens + self._thinking_budget.tokens)
        )
        self._meter.add(completion)
        try:
            answer = self._read(completion)
        except BadReply:
            if completion.cut_off:
                self._thinking_budget.grow()
            raise
        self._quirks.thinking_tokens = max(self._quirks.thinking_tokens, self._thinking_budget.tokens)
        if self._ask.logprobs:
            self._quirks.gave_logprobs = True
        return answer, completion

    def _leave_out(self, parameter: str) -> None:
        if parameter == "logprobs":
            raise NoLogprobs from None
        if parameter in self._refusals:
            raise JudgeFailed(
                f"{self._name} refused {parameter}, and the request cannot do without it. "
                "Check the model's name and its extra_body."
            ) from None
        self._refusals.add(parameter)
        self._ask = replace(self._ask, without=with_refusal(self._ask.without, parameter))
        self._quirks.refused = with_refusal(self._quirks.refused, parameter)

    def _count_missing_logprobs(self) -> None:
        self._without_logprobs += 1
        if self._without_logprobs < LOGPROB_TRIES:
            return
        if not self._quirks.gave_logprobs:
            raise NoLogprobs from None
        # Under another signal the judge would have no record.
        raise JudgeFailed(
            f"{self._name} left out the token probabilities that it gave before, {LOGPROB_TRIES} times. Send the "
            'decision again or, if they are gone for good, set signal = "verbalized" in hitrate.toml.'
        ) from None


def _worth_waiting_for(error: BaseException) -> bool:
    return isinstance(error, Transient) and (error.retry_after_seconds or 0) <= LONGEST_WAIT_SECONDS


def _wait_seconds(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.retry_after_seconds if isinstance(error, Transient) else None
    return max(asked or 0, _backoff(state))
