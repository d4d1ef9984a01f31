"""A local model that scores with what `hitrate judge tune` saved in the ledger."""

import logging
from collections.abc import Callable

from hitrate.domain.digests import question_digest
from hitrate.domain.errors import HitrateError, JudgeUnavailable
from hitrate.domain.judge_config import JudgeConfig
from hitrate.domain.question import Question, choose, lettered
from hitrate.domain.tunings import Adjustment, Tuning, tuning_key
from hitrate.domain.verdict import Judging, Verdict
from hitrate.judges.fingerprint import fingerprinted
from hitrate.judges.local import files
from hitrate.judges.local.inner_scorer import InnerScorer
from hitrate.judges.local.model import LocalModel
from hitrate.judges.meter import Meter
from hitrate.judges.model_judge import ModelJudge, check_letters
from hitrate.judges.plans import ModelPlan, Plan
from hitrate.judges.protocol import Judge, Memory
from hitrate.judges.provider_quirks import ProviderQuirks

log = logging.getLogger(__name__)


class TunedJudge:
    """Leaves to the untuned judge, under that judge's name, each question that it was tuned on.

    So its own record holds only questions that were new to it. Once it is withdrawn, it leaves them all.
    """

    def __init__(self, plan: Plan, memory: Memory | None, build: Callable[[Plan], Judge]) -> None:
        self.name = plan.name
        self._plan, self._memory, self._build = plan.models[0], memory, build
        self._base: ModelJudge | None = None
        self._base_name: str | None = None
        self._warned = False

    def check(self) -> None:
        files.check_installed()

    def check_options(self, count: int) -> None:
        check_letters(self.name, count)

    def tuned_on(self) -> frozenset[int]:
        """Return the digests of the questions that it does not answer. Raises `JudgeUnavailable` if withdrawn."""
        tuning = self._tuning()
        if tuning.adjustment is None:
            raise JudgeUnavailable(self._withdrawn(tuning))
        return frozenset(tuning.questions)

    def judge(self, question: Question, *, explain: bool) -> Verdict:
        # Read each time, so that every replica stops using a vector as soon as it is erased.
        tuning = self._tuning()
        base = self._untuned(tuning)
        if tuning.adjustment is None and not self._warned:
            self._warned = True
            log.warning("%s", self._withdrawn(tuning))
        asked = question_digest(question.task, (option.description for option in question.options))
        if tuning.adjustment is None or asked in tuning.questions:
            return base.judge(question, explain=explain)
        base.check()
        self.check_options(len(question.options))
        return self._answer(base, tuning, tuning.adjustment, question, explain)

    def close(self) -> None:
        if self._base is not None:
            self._base.close()

    def _answer(
        self, base: ModelJudge, tuning: Tuning, adjustment: Adjustment, question: Question, explain: bool
    ) -> Verdict:
        scorer, meter = inner_scorer(base, tuning.rotations), Meter()
        if self._untuned_name(base) != tuning.base:
            raise JudgeUnavailable(
                f"{self.name} was tuned on {tuning.base}, whose weights or prompt have changed since. "
                "Run `hitrate judge tune` again."
            )
        if adjustment.method == "direction":
            (member,) = scorer.steer(question, [adjustment], meter)
            probabilities = member.probabilities
        else:
            member, activations = scorer.read(question, [adjustment.layer], meter)
            probabilities = adjustment.rescored(member.probabilities, activations[adjustment.layer])
        rationale = None
        if explain:
            try:
                rationale = base.scorers[0].explain(question, choose(probabilities).index, meter, ProviderQuirks())
            except HitrateError as error:
                log.warning("The score stands without a rationale. %s", error)
        return Verdict(
            judge=tuned_name(self.name, tuning.base, adjustment),
            signal="logprob",
            probabilities=probabilities,
            rationale=rationale,
            judging=meter.stamp(Judging(rotations=member.rotations)),
        )

    def _tuning(self) -> Tuning:
        saved = self._memory.read(tuning_key(self._plan.model)) if self._memory else None
        if saved is None:
            raise JudgeUnavailable(
                f"This ledger has no judge {self.name}. Use the name that `hitrate judge tune` printed, "
                "with the database that it ran on."
            )
        return Tuning.model_validate(saved)

    def _untuned(self, tuning: Tuning) -> ModelJudge:
        if self._base is None:
            own = self._plan.config
            config = JudgeConfig(rotations=tuning.rotations, device=own.device, dtype=own.dtype)
            model = ModelPlan("local", tuning.model, "", None, config)
            base = self._build(Plan(model.name, (model,), None))
            assert isinstance(base, ModelJudge)
            self._base = base
        return self._base

    def _untuned_name(self, base: ModelJudge) -> str:
        """Return the untuned judge's name with its fingerprint, which is known only once it has answered."""
        self._base_name = self._base_name or base.judge(Question("?", lettered(["1", "2"])), explain=False).judge
        return self._base_name

    def _withdrawn(self, tuning: Tuning) -> str:
        return (
            f"{self.name} is withdrawn, since text that it was fitted to has been erased. "
            f"{tuning.base} answers in its place. Run `hitrate judge tune` again."
        )


def inner_scorer(base: ModelJudge, rotations: int) -> InnerScorer:
    """Return the scorer that looks inside a local judge's model."""
    model = base.scorers[0].model
    assert isinstance(model, LocalModel)
    return InnerScorer(base.name, model, rotations)


def tuned_name(name: str, base: str, adjustment: Adjustment) -> str:
    """Return a tuned judge's name with its fingerprint, which covers the untuned judge's and the adjustment."""
    return fingerprinted(name, base.rpartition("@")[2], adjustment.model_dump(mode="json"))
