"""Scores a question as the untuned judge does, while reading or changing the model's middle layers."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from hitrate.domain.judge_config import JudgeConfig
from hitrate.domain.question import Question
from hitrate.domain.tunings import Adjustment
from hitrate.domain.verdict import Member
from hitrate.judges.chat import Ask, Completion
from hitrate.judges.local.model import LocalModel
from hitrate.judges.meter import Meter
from hitrate.judges.provider_quirks import ProviderQuirks
from hitrate.judges.scorer import Scorer


@dataclass(frozen=True, slots=True)
class InnerScorer:
    name: str
    model: LocalModel
    rotations: int

    def middle_layers(self) -> list[int]:
        """Return the blocks at a third, a half and two thirds of the model's depth."""
        with self.model.engine() as engine:
            depth = len(engine.blocks())
        return sorted({depth // 3, depth // 2, 2 * depth // 3})

    def read(self, question: Question, layers: Sequence[int], meter: Meter) -> tuple[Member, dict[int, list[float]]]:
        """Return the untuned answer, and each layer's output at the answer's position, averaged over rotations."""
        tapped = _TappedModel(self.model, layers, [None])
        return self._score(tapped, question, meter), tapped.activations

    def steer(self, question: Question, directions: Sequence[Adjustment], meter: Meter) -> list[Member]:
        """Return the answer with each direction added."""
        tapped = _TappedModel(self.model, [], directions)
        return [self._score(tapped, question, meter) for _ in directions]

    def _score(self, tapped: "_TappedModel", question: Question, meter: Meter) -> Member:
        scorer = Scorer(self.name, tapped, JudgeConfig(rotations=self.rotations), time.sleep)
        return scorer.score(question, "logprob", meter, ProviderQuirks(), pinned=True)


class _TappedModel(LocalModel):
    """Answers one question. Each call of `read_letters` gives the result for the next direction."""

    def __init__(self, model: LocalModel, layers: Sequence[int], directions: Sequence[Adjustment | None]) -> None:
        self._model, self._layers, self._directions = model, layers, directions
        self._results: list[Sequence[Completion]] = []
        self.activations: dict[int, list[float]] = {}

    def read_letters(self, asks: Sequence[Ask], count: int) -> list[Completion]:
        self._results = self._results or self._run(asks, count)
        return list(self._results.pop(0))

    def _run(self, asks: Sequence[Ask], count: int) -> list[Sequence[Completion]]:
        with self._model.engine() as engine:
            if len(self._directions) == 1:
                tap = engine.tap(self._layers, [self._directions[0]] * len(asks))
                completions = engine.read_letters(asks, count, tap)
                self.activations = tap.means()
                return [completions]
            # Copies of one prompt share all but their last token, so many directions cost little more than one.
            copies = len(self._directions)
            rotations = [engine.read_letters([ask] * copies, count, engine.tap([], self._directions)) for ask in asks]
        return list(zip(*rotations, strict=True))
