"""The local judge's shared pass against a separate pass for each rotation, taking turns on the same pairs."""

import argparse
import time
from statistics import median

from benchmarks.judges import pairs as pair_files
from hitrate.domain.errors import Invalid
from hitrate.domain.judge_config import DEFAULT_JUDGE, JudgeConfig
from hitrate.domain.question import choose
from hitrate.judges.local.model import LocalModel
from hitrate.judges.meter import Meter
from hitrate.judges.provider_quirks import ProviderQuirks
from hitrate.judges.scorer import Scorer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pair_files.add_arguments(parser)
    parser.add_argument("--judge", default=DEFAULT_JUDGE, help="local:<hub name or folder>")
    parser.add_argument("--dtype", choices=["bfloat16", "float16", "float32"])


def run(arguments: argparse.Namespace) -> None:
    pairs = pair_files.select(arguments)
    model = LocalModel(arguments.judge.removeprefix("local:"), dtype=arguments.dtype)
    model.check()
    with model.engine() as engine:
        passes = engine.passes
    if not passes.can_share:
        raise Invalid("This model's architecture always takes separate passes, so there is nothing to compare.")
    scorer = Scorer(arguments.judge, model, JudgeConfig(), time.sleep)
    scorer.score(pairs[0].question, "logprob", Meter(), ProviderQuirks(), pinned=True)

    seconds: dict[bool, list[float]] = {True: [], False: []}
    answers: dict[bool, list[list[float]]] = {True: [], False: []}
    for index, pair in enumerate(pairs):
        for share in (True, False) if index % 2 else (False, True):
            passes.can_share = share
            started = time.perf_counter()
            answers[share].append(
                scorer.score(pair.question, "logprob", Meter(), ProviderQuirks(), pinned=True).probabilities
            )
            seconds[share].append(time.perf_counter() - started)

    ratios = [apart / shared for apart, shared in zip(seconds[False], seconds[True], strict=True)]
    both = list(zip(answers[False], answers[True], strict=True))
    same = sum(choose(apart).index == choose(shared).index for apart, shared in both)
    print(f"Seconds a decision: {median(seconds[True]):.2f} shared, {median(seconds[False]):.2f} separate (medians)")
    print(f"Speed-up: {sum(seconds[False]) / sum(seconds[True]):.2f}× in all, {median(ratios):.2f}× at the median")
    print(f"Same choice: {same} of {len(pairs)}")
    print(f"Largest difference in a probability: {max(abs(apart[0] - shared[0]) for apart, shared in both):.2g}")
