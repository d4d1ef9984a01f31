"""The judge that the server runs: one model, or a panel of them."""

import logging
from collections.abc import Sequence

from hitrate.domain import limits
from hitrate.domain.errors import HitrateError, Invalid, JudgeUnavailable
from hitrate.domain.question import Question, choose
from hitrate.domain.verdict import Judging, Member, Verdict
from hitrate.judges import panel
from hitrate.judges.chat import NoLogprobs
from hitrate.judges.concurrently import map_concurrently
from hitrate.judges.fingerprint import fingerprinted
from hitrate.judges.meter import Meter
from hitrate.judges.provider_memory import Approach, ProviderMemory
from hitrate.judges.rotations import average
from hitrate.judges.scorer import Scorer
from hitrate.judges.signals import best_signal

log = logging.getLogger(__name__)


def check_letters(name: str, count: int) -> None:
    """Raise `Invalid` if there are more options than a language model can be shown."""
    if count > limits.LANGUAGE_MODEL_OPTIONS:
        raise Invalid(
            f"There are {count:,} options, and the judge {name} takes at most "
            f"{limits.LANGUAGE_MODEL_OPTIONS}, one for each letter. The judge `learned` takes {limits.OPTIONS:,}."
        )


class ModelJudge:
    """Scores with the signal in `provider_memory`. Unless that is `pinned`, it falls back if a provider lacks it."""

    def __init__(self, name: str, scorers: Sequence[Scorer], provider_memory: ProviderMemory, *, pinned: bool) -> None:
        self.name = name
        self.scorers = scorers
        self.provider_memory = provider_memory
        self._pinned = pinned

    def check(self) -> None:
        for scorer in self.scorers:
            scorer.model.check()

    def check_options(self, count: int) -> None:
        check_letters(self.name, count)

    def judge(self, question: Question, *, explain: bool) -> Verdict:
        self.check()
        self.check_options(len(question.options))
        meter = Meter()
        with self.provider_memory.approach() as approach:
            members = self._score(question, approach, meter)
            probabilities = average([member.probabilities for member in members])
            chosen = choose(probabilities).index
            rationale = self._explain(question, chosen, members, approach, meter) if explain else None
        if len(members) == 1:
            name, judging = members[0].judge, Judging(rotations=members[0].rotations)
        else:
            marks = sorted(member.judge.rpartition("@")[2] for member in members)
            name, judging = fingerprinted(self.name, marks), panel.weigh(members)
        return Verdict(
            judge=name,
            signal=approach.signal,
            probabilities=probabilities,
            rationale=rationale,
            judging=meter.stamp(judging),
        )

    def close(self) -> None:
        for scorer in self.scorers:
            scorer.model.close()

    def _score(self, question: Question, approach: Approach, meter: Meter) -> list[Member]:
        def score(index: int) -> Member:
            quirks = approach.quirks[index]
            return self.scorers[index].score(question, approach.signal, meter, quirks, pinned=self._pinned)

        indexes = range(len(self.scorers))
        try:
            return map_concurrently(score, indexes)
        except NoLogprobs:
            if self._pinned:
                raise JudgeUnavailable(
                    f"{self.name} gives no token probabilities. In hitrate.toml, remove its signal or set it to "
                    '"verbalized" or "votes".'
                ) from None
        approach.signal = best_signal(has_logprobs=False)
        log.warning(
            "%s gives no token probabilities, or thinks before it answers, so its signal is %s.",
            self.name,
            approach.signal,
        )
        return map_concurrently(score, indexes)

    def _explain(
        self, question: Question, chosen: int, members: list[Member], approach: Approach, meter: Meter
    ) -> str | None:
        index = max(range(len(members)), key=lambda index: members[index].probabilities[chosen])
        try:
            return self.scorers[index].explain(question, chosen, meter, approach.quirks[index])
        except HitrateError as error:
            log.warning("The score stands without a rationale. %s", error)
            return None
