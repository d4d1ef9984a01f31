"""Every judge that the server runs."""

import logging
import re
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from hitrate.domain.digests import digest
from hitrate.domain.judge_config import JudgesConfig
from hitrate.domain.question import Question
from hitrate.domain.tunings import TUNED
from hitrate.domain.verdict import Verdict
from hitrate.judges import fingerprint
from hitrate.judges.cascades import CASCADE, check_lineups
from hitrate.judges.chat import ChatModel
from hitrate.judges.headers import header_values, unset_variables
from hitrate.judges.learned_judge import LearnedJudge, Learning
from hitrate.judges.plans import LEARNED, PROVIDERS, VENDOR_URLS, ModelPlan, Plan, names_own_key, plan_judge
from hitrate.judges.protocol import Judge, Memory
from hitrate.judges.signals import best_signal

if TYPE_CHECKING:
    import httpx

log = logging.getLogger(__name__)

DEFAULT_CONCURRENCY = 8
_SERVER_MADE = re.compile(rf"(({'|'.join(PROVIDERS)}|panel|{CASCADE}):.+|{LEARNED})@[0-9a-f]{{{fingerprint.DIGITS}}}")


class Judges:
    """Checks the configuration at once, and builds each judge when it is first wanted.

    `transport`, `sleep` and `clock` stand in for the network, the waits between attempts and the time.
    """

    def __init__(
        self,
        config: JudgesConfig,
        *,
        transport: "httpx.AsyncBaseTransport | None" = None,
        sleep: Callable[[float], None] = time.sleep,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.config = config
        self._transport = transport
        self._sleep = sleep
        self._clock = clock
        self._memory: Memory | None = None
        self.learning: Learning | None = None
        self._plans = {reference: plan_judge(config, reference) for reference in config.references}
        check_lineups(config, self._plans)
        self._models = [model for plan in self._plans.values() for model in plan.models]
        self._names = {*self._plans, *(model.name for model in self._models)}
        self._names |= {plan.name for plan in self._plans.values()}
        self._judges: dict[str, Judge] = {}
        self._slots: dict[str, threading.Semaphore] = {}
        self._local: dict[tuple[str | None, ...], ChatModel] = {}
        self._lock = threading.Lock()
        if config.default_url and all(model.url != config.default_url for model in self._models):
            log.warning("HITRATE_JUDGE_URL is not used. To use it, set HITRATE_JUDGE to openai:<model>.")

    def remember_in(self, memory: Memory) -> None:
        """Keep what judges find out about their providers in `memory`. Call it before the first judge is wanted."""
        self._memory = memory

    def learn_in(self, learning: Learning) -> None:
        """Have learned judges answer from `learning`."""
        self.learning = learning

    def ask(self, judge: Judge, project: str, category: str, question: Question, *, explain: bool) -> Verdict:
        """Put a live question to a judge. A learned one answers from what it knows of the project's category."""
        if isinstance(judge, LearnedJudge) and self.learning is not None:
            return self.learning.judge(judge, project, category, question, explain=explain)
        return judge.judge(question, explain=explain)

    def for_category(self, category: str) -> Judge:
        return self.get(self.config.by_category.get(category, self.config.default))

    def learned_in(self, category: str) -> Judge | None:
        """The learned judge that the category's questions are put to, alone or as a member or a shadow."""
        if isinstance(own := self.for_category(category), LearnedJudge):
            return own
        learned = (each for each in self.config.asked_in(category) if self.plan(each).models[0].provider == LEARNED)
        return next(map(self.get, learned), None)

    def get(self, reference: str) -> Judge:
        """The judge that a key of `named`, or `provider:model`, refers to."""
        with self._lock:
            if reference not in self._judges:
                self._judges[reference] = self._build(self.plan(reference))
            return self._judges[reference]

    def plan(self, reference: str) -> Plan:
        return self._plans.get(reference) or plan_judge(self.config, reference)

    def runs(self, name: str) -> bool:
        """Whether a row under this name would pass for the work of a judge that a server runs."""
        if name in self._names:
            return True
        return "@" in name and (name.rpartition("@")[0] in self._names or bool(_SERVER_MADE.fullmatch(name)))

    def close(self) -> None:
        with self._lock:
            for judge in self._judges.values():
                judge.close()

    # The imports below wait until a judge is wanted, since most commands never ask one.

    def _build(self, plan: Plan) -> Judge:
        if plan.models[0].provider == TUNED:
            from hitrate.judges.tuned_judge import TunedJudge

            return TunedJudge(plan, self._memory, self._build_model_judge)
        return self._build_learned(plan) if plan.models[0].provider == LEARNED else self._build_model_judge(plan)

    def _build_learned(self, plan: Plan) -> Judge:
        from hitrate.judges.embedding import shared_embedder

        return LearnedJudge(plan.name, shared_embedder(plan.models[0].model))

    def _build_model_judge(self, plan: Plan) -> Judge:
        from hitrate.judges.model_judge import ModelJudge
        from hitrate.judges.provider_memory import Approach, ProviderMemory
        from hitrate.judges.provider_quirks import ProviderQuirks
        from hitrate.judges.scorer import Scorer

        scorers = [
            Scorer(model_plan.name, self._open(model_plan), model_plan.config, self._sleep)
            for model_plan in plan.models
        ]
        signal = plan.signal or best_signal(has_logprobs=all(scorer.model.has_logprobs for scorer in scorers))
        untried = Approach(signal=signal, quirks=[ProviderQuirks() for _ in scorers])
        key = digest("judge", plan.signal, *([model_plan.measurement, model_plan.url] for model_plan in plan.models))
        provider_memory = ProviderMemory(key, untried, self._memory, self._clock)
        return ModelJudge(plan.name, scorers, provider_memory, pinned=plan.signal is not None)

    def _open(self, plan: ModelPlan) -> ChatModel:
        return self._open_local(plan) if plan.provider == "local" else self._open_remote(plan)

    def _open_local(self, plan: ModelPlan) -> ChatModel:
        from hitrate.judges.local.model import LocalModel

        # Judges that differ only in how they ask share one copy of the weights.
        key = (plan.model, plan.config.device, plan.config.dtype)
        return self._local.setdefault(key, LocalModel(*key))

    def _open_remote(self, plan: ModelPlan) -> ChatModel:
        from hitrate.judges.anthropic import AnthropicModel
        from hitrate.judges.endpoint import Connection
        from hitrate.judges.openai import OpenAIModel

        limits = [model_plan.config.concurrency for model_plan in self._models if model_plan.host == plan.host]
        limit = min(filter(None, limits), default=DEFAULT_CONCURRENCY)
        is_vendor = VENDOR_URLS[plan.provider].startswith(f"https://{plan.host}/")
        connection = Connection(
            judge=plan.name,
            url=plan.url,
            key=plan.key.get_secret_value() if plan.key else None,
            needs_key=is_vendor or names_own_key(plan.config),
            headers=header_values(plan.config),
            unset_variables=unset_variables(plan.config),
            is_vendor=is_vendor,
            timeout_seconds=plan.config.timeout_seconds,
            slots=self._slots.setdefault(plan.host, threading.Semaphore(limit)),
            transport=self._transport,
        )
        wire_format = OpenAIModel if plan.provider == "openai" else AnthropicModel
        return wire_format(plan.model, connection, plan.config.extra_body)
