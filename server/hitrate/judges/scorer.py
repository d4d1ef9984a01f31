"""Turns one model's replies into a probability for each option."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hitrate.domain.digests import digest
from hitrate.domain.errors import JudgeFailed
from hitrate.domain.judge_config import JudgeConfig, Measurement
from hitrate.domain.question import Question
from hitrate.domain.verdict import Member, ModelSignal, Rotation
from hitrate.judges import prompts, replies
from hitrate.judges.chat import Ask, BadReply, ChatModel, Completion, LetterReader, NoLogprobs
from hitrate.judges.concurrently import map_concurrently
from hitrate.judges.fingerprint import fingerprinted
from hitrate.judges.meter import Meter
from hitrate.judges.provider_quirks import ProviderQuirks
from hitrate.judges.retrier import Retrier, Sleep
from hitrate.judges.rotations import average, orders, restore
from hitrate.judges.signals import SIGNALS, SignalMethod


@dataclass(frozen=True, slots=True)
class _Reading:
    probabilities: list[float]
    """In the order shown."""
    completion: Completion


class Scorer:
    def __init__(self, name: str, model: ChatModel, config: JudgeConfig, sleep: Sleep) -> None:
        self.name = name
        self.model = model
        self.retrier = Retrier(name, model, config.attempts, sleep)
        self._measurement: Measurement = config

    def score(
        self, question: Question, signal: ModelSignal, meter: Meter, quirks: ProviderQuirks, *, pinned: bool
    ) -> Member:
        """Ask in each rotation, and average.

        Raises `NoLogprobs` if the signal needs them and the provider has none or, unless it is `pinned`, if the
        model thinks first. A thought has settled the letter, whose probability then says little about the doubt.
        """
        method, count = SIGNALS[signal], len(question.options)
        rotated_orders = orders(count, self._measurement.rotations)
        asks = map_concurrently(
            lambda options: self._prepare(method, question.task, options, meter, quirks),
            [[question.options[index].description for index in order] for order in rotated_orders],
            first_alone=quirks.model_digest is None,
        )
        samples = self._samples(method)
        readings = self._read([ask for ask in asks for _ in range(samples)], method, count, meter, quirks, pinned)

        ran = {(reading.completion.model, reading.completion.temperature) for reading in readings}
        if len(ran) > 1:
            raise JudgeFailed(
                f"{self.name} was answered by different models within one decision, and those cannot be "
                "averaged. Send it again, or name a model of one fixed version."
            )
        model, temperature = ran.pop()
        quirks.model_digest = digest(ascii(model))
        unlisted = method.needs_logprobs and any(
            replies.omits_answer(reading.completion, count) for reading in readings
        )
        rows = [reading.probabilities for reading in readings]
        rotations = [
            Rotation(order=order, probabilities=restore(order, average(rows[start : start + samples])))
            for order, start in zip(rotated_orders, range(0, len(rows), samples), strict=True)
        ]
        return Member(
            judge=self._fingerprinted(signal, model, temperature, unlisted),
            probabilities=average([rotation.probabilities for rotation in rotations]),
            rotations=rotations,
        )

    def explain(self, question: Question, chosen: int, meter: Meter, quirks: ProviderQuirks) -> str:
        ask = prompts.rationale(question.task, [option.description for option in question.options], chosen)
        # What is refused here must not change how the judge scores.
        trial_quirks = quirks.model_copy()
        rationale, _ = self.retrier.ask(ask, replies.read_rationale, meter, trial_quirks)
        quirks.thinking_tokens = trial_quirks.thinking_tokens
        return rationale

    def _samples(self, method: SignalMethod) -> int:
        return self._measurement.votes if method.takes_votes else 1

    def _prepare(
        self, method: SignalMethod, task: str, options: Sequence[str], meter: Meter, quirks: ProviderQuirks
    ) -> Ask:
        notes = None
        if self._measurement.reasoning:
            # Once for each rotation: an analysis that all shared would carry one order's bias into all.
            notes, _ = self.retrier.ask(prompts.analysis(task, options), replies.read_prose, meter, quirks)
        temperature = self._measurement.temperature
        return replace(
            method.prompt(prompts.show(task, options, notes), len(options)),
            temperature=method.default_temperature if temperature is None else temperature,
            logprobs=method.needs_logprobs,
        )

    def _read(
        self, asks: list[Ask], method: SignalMethod, count: int, meter: Meter, quirks: ProviderQuirks, pinned: bool
    ) -> list[_Reading]:
        def read(completion: Completion) -> list[float]:
            if method.needs_logprobs and not pinned and replies.has_thought(completion):
                raise NoLogprobs
            return method.reader(completion, count)

        if method.needs_logprobs and isinstance(self.model, LetterReader):
            completions = self.model.read_letters(asks, count)
            for completion in completions:
                meter.add(completion)
            try:
                return [_Reading(read(completion), completion) for completion in completions]
            except BadReply as error:
                raise JudgeFailed(f"{self.name} gave no answer: {error}.") from error
        return map_concurrently(
            lambda ask: _Reading(*self.retrier.ask(ask, read, meter, quirks)),
            asks,
            first_alone=quirks.model_digest is None,
        )

    def _fingerprinted(self, signal: ModelSignal, model: str, temperature: float | None, answer_unlisted: bool) -> str:
        # The prompts are hashed as they are sent, for a fixed question, so no edit to them can go unmarked.
        method, measurement = SIGNALS[signal], self._measurement
        task, options = 'A "task"\n', ["One", "Two"]
        asks = [method.prompt(prompts.show(task, options, "Notes" if measurement.reasoning else None), len(options))]
        if measurement.reasoning:
            asks.append(prompts.analysis(task, options))
        wording = [(ask.system, ask.user, ask.openings) for ask in asks]
        sampling = (temperature, self._samples(method), measurement.rotations, measurement.extra_body)
        # Ledgers from 0.1.0 hold wrong scores from such servers under the fingerprint without this part.
        server = ["answer unlisted"] if answer_unlisted else []
        return fingerprinted(self.name, model, wording, signal, sampling, *server)
