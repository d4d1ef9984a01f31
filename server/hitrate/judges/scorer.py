"""Turns one model's replies into a probability for each option."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from hitrate.domain.errors import JudgeFailed
from hitrate.domain.judge_config import JudgeConfig
from hitrate.domain.question import Question
from hitrate.domain.verdict import Member, Rotation, Signal
from hitrate.judges import prompts, replies
from hitrate.judges.caller import Caller, Sleep
from hitrate.judges.chat import Ask, BadReply, ChatModel, Completion, LetterReader
from hitrate.judges.concurrently import map_concurrently
from hitrate.judges.fingerprint import fingerprinted
from hitrate.judges.meter import Meter
from hitrate.judges.rotations import average, orders, restore

_READERS = {"logprob": replies.read_logprobs, "verbalized": replies.read_stated, "votes": replies.read_vote}


@dataclass(frozen=True, slots=True)
class _Reading:
    probabilities: list[float]
    """In the order shown."""
    completion: Completion


class Scorer:
    def __init__(self, name: str, model: ChatModel, config: JudgeConfig, sleep: Sleep) -> None:
        self.name = name
        self.model = model
        self.config = config
        self.caller = Caller(name, model, config.attempts, sleep)

    def score(self, question: Question, signal: Signal, meter: Meter) -> Member:
        """Raises `NoLogprobs` if that signal is asked of a provider that turns out not to have it."""
        turns = orders(len(question.options), self.config.rotations)
        shown = [[question.options[index].description for index in order] for order in turns]
        asks = map_concurrently(partial(self._prepare, signal, question.task, meter=meter), shown)
        samples = self.config.votes if signal == "votes" else 1
        readings = self._read([ask for ask in asks for _ in range(samples)], signal, len(turns[0]), meter)

        ran = {(reading.completion.model, reading.completion.temperature) for reading in readings}
        if len(ran) > 1:
            raise JudgeFailed(
                f"{self.name} was answered by different models within one decision, and those cannot be "
                "averaged. Send it again, or name a model of one fixed version."
            )
        rows = [reading.probabilities for reading in readings]
        rotations = [
            Rotation(order=order, probabilities=restore(order, average(rows[start : start + samples])))
            for order, start in zip(turns, range(0, len(rows), samples), strict=True)
        ]
        return Member(
            judge=self._fingerprinted(signal, samples, *ran.pop()),
            probabilities=average([rotation.probabilities for rotation in rotations]),
            rotations=rotations,
        )

    def explain(self, question: Question, chosen: int, meter: Meter) -> str:
        options = [option.description for option in question.options]
        return self.caller.ask(prompts.rationale(question.task, options, chosen), replies.read_rationale, meter)[0]

    def _prepare(self, signal: Signal, task: str, options: Sequence[str], meter: Meter) -> Ask:
        notes = None
        if self.config.reasoning:
            # Once for each rotation: an analysis that all shared would carry one order's bias into all.
            notes, _ = self.caller.ask(prompts.analysis(task, options), replies.read_prose, meter)
        default = 1.0 if signal == "votes" else 0.0
        temperature = default if self.config.temperature is None else self.config.temperature
        return prompts.scoring(signal, task, options, notes, temperature)

    def _read(self, asks: list[Ask], signal: Signal, count: int, meter: Meter) -> list[_Reading]:
        read = partial(_READERS[signal], count=count)
        if signal == "logprob" and isinstance(self.model, LetterReader):
            completions = self.model.read_letters(asks, count)
            for completion in completions:
                meter.add(completion)
            try:
                return [_Reading(read(completion), completion) for completion in completions]
            except BadReply as error:
                raise JudgeFailed(f"{self.name} gave no answer: {error}.") from error
        return map_concurrently(lambda ask: _Reading(*self.caller.ask(ask, read, meter)), asks)

    def _fingerprinted(self, signal: Signal, samples: int, model: str, temperature: float | None) -> str:
        # The prompts are hashed as they are sent, for a fixed question, so no edit to them can go unmarked.
        task, options = 'A "task"\n', ["One", "Two"]
        asks = [prompts.scoring(signal, task, options, "Notes" if self.config.reasoning else None, 0)]
        if self.config.reasoning:
            asks.append(prompts.analysis(task, options))
        wording = [(ask.system, ask.user, ask.openings) for ask in asks]
        sampling = (temperature, samples, self.config.rotations, self.config.extra_body)
        return fingerprinted(self.name, model, wording, signal, sampling)
