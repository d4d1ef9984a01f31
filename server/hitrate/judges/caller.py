"""Asks a model until its reply can be read, or it is time to give up."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception,
    stop_after_attempt,
    wait_exponential,
    wait_random,
)

from hitrate.domain.errors import JudgeFailed
from hitrate.domain.phrases import counted
from hitrate.judges.chat import Ask, BadReply, ChatModel, Completion, Transient
from hitrate.judges.meter import Meter

Answer = TypeVar("Answer")
Sleep = Callable[[float], None]

LONGEST_WAIT_SECONDS = 120
# Thinking counts against the limit on a reply, and nothing says beforehand whether a model thinks.
# The limit starts low because some servers refuse one that would not fit their context.
_THINKING_ROOM = (0, 2_048, 16_384)
_backoff = wait_exponential(multiplier=0.5, max=8) + wait_random(0, 0.5)


class Caller:
    def __init__(self, name: str, model: ChatModel, attempts: int, sleep: Sleep) -> None:
        self._name = name
        self._model = model
        self._attempts = attempts
        self._sleep = sleep
        self._room = 0

    def ask(self, ask: Ask, read: Callable[[Completion], Answer], meter: Meter) -> tuple[Answer, Completion]:
        room = self._room
        made = 0

        def attempt() -> tuple[Answer, Completion]:
            nonlocal room, made
            made += 1
            completion = self._model.complete(replace(ask, max_tokens=ask.max_tokens + _THINKING_ROOM[room]))
            meter.add(completion)
            try:
                answer = read(completion)
            except BadReply:
                if completion.cut_off:
                    room = min(room + 1, len(_THINKING_ROOM) - 1)
                raise
            self._room = max(self._room, room)
            return answer, completion

        retrying = Retrying(
            retry=retry_if_exception(_worth_waiting_for),
            stop=stop_after_attempt(self._attempts),
            wait=_wait_seconds,
            sleep=self._sleep,
            reraise=True,
        )
        try:
            return retrying(attempt)
        except Transient as error:
            tries = counted(made, "attempt")
            wait = error.retry_after_seconds
            advice = f" It asks for a wait of {wait:.0f} s." if wait else ""
            raise JudgeFailed(f"{self._name} gave no answer in {tries}: {error}.{advice}") from error


def _worth_waiting_for(error: BaseException) -> bool:
    return isinstance(error, Transient) and (error.retry_after_seconds or 0) <= LONGEST_WAIT_SECONDS


def _wait_seconds(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.retry_after_seconds if isinstance(error, Transient) else None
    return max(asked or 0, _backoff(state))
