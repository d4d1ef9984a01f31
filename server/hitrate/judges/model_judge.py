"""The judge that the server runs: one model, or a panel of them."""

import logging
from collections.abc import Sequence

from hitrate.domain.errors import HitrateError, JudgeFailed, JudgeUnavailable
from hitrate.domain.question import Question, choose
from hitrate.domain.verdict import Judging, Member, Signal, Verdict
from hitrate.judges import panel
from hitrate.judges.chat import NoLogprobs
from hitrate.judges.concurrently import map_concurrently
from hitrate.judges.fingerprint import fingerprinted
from hitrate.judges.meter import Meter
from hitrate.judges.rotations import average
from hitrate.judges.scorer import Scorer

log = logging.getLogger(__name__)


class ModelJudge:
    """Scores with one signal throughout: `signal` if given, else the best that all of `scorers` have."""

    def __init__(self, name: str, scorers: Sequence[Scorer], signal: Signal | None) -> None:
        self.name = name
        self.scorers = scorers
        self._pinned = signal is not None
        best: Signal = "logprob" if all(scorer.model.has_logprobs for scorer in scorers) else "verbalized"
        self._signal = signal or best
        self._has_scored = False

    def check(self) -> None:
        for scorer in self.scorers:
            scorer.model.check()

    def judge(self, question: Question, *, explain: bool) -> Verdict:
        self.check()
        meter = Meter()
        signal, members = self._score(question, meter)
        probabilities = average([member.probabilities for member in members])
        if len(members) == 1:
            name, judging = members[0].judge, Judging(rotations=members[0].rotations)
        else:
            marks = sorted(member.judge.rpartition("@")[2] for member in members)
            name, judging = fingerprinted(self.name, marks), panel.weigh(members)
        rationale = self._explain(question, choose(probabilities).index, members, meter) if explain else None
        return Verdict(
            judge=name,
            signal=signal,
            probabilities=probabilities,
            rationale=rationale,
            judging=meter.stamp(judging),
        )

    def close(self) -> None:
        for scorer in self.scorers:
            scorer.model.close()

    def _score(self, question: Question, meter: Meter) -> tuple[Signal, list[Member]]:
        signal = self._signal
        try:
            members = map_concurrently(lambda scorer: scorer.score(question, signal, meter), self.scorers)
        except NoLogprobs as lack:
            self._give_up_logprobs(lack)
            return self._score(question, meter)
        self._has_scored = True
        return signal, members

    def _give_up_logprobs(self, lack: NoLogprobs) -> None:
        if self._pinned:
            raise JudgeUnavailable(
                f"{self.name} gives no token probabilities. In hitrate.toml, remove its signal or set it to "
                '"verbalized" or "votes".'
            ) from None
        if self._signal != "logprob":
            return
        if self._has_scored and not lack.refused:
            # One odd reply must not move the judge to another signal, where it has no record.
            raise JudgeFailed(
                f"{self.name} left out the token probabilities that it gave before. Send the decision again."
            ) from None
        log.warning("%s gives no token probabilities, so its signal is verbalized.", self.name)
        self._signal = "verbalized"

    def _explain(self, question: Question, chosen: int, members: list[Member], meter: Meter) -> str | None:
        support = [member.probabilities[chosen] for member in members]
        try:
            return self.scorers[support.index(max(support))].explain(question, chosen, meter)
        except HitrateError as error:
            log.warning("The score stands without a rationale. %s", error)
            return None
