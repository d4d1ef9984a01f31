"""How often a judge is right, and how well its score says when, against the usual recipe on the same model."""

import argparse
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from pydantic import BaseModel
from rich.console import Console
from rich.progress import track
from rich.table import Table

from benchmarks.judges import pairs as pair_files
from benchmarks.judges.figures import Estimate, Summary, Trial, auroc_gain, summarise
from benchmarks.judges.kept import KeptTrials
from benchmarks.judges.pairs import Pair
from benchmarks.judges.usual import ask_usual
from hitrate.domain.errors import JudgeFailed, TooLarge
from hitrate.domain.question import Question, choose, lettered
from hitrate.domain.verdict import Judging
from hitrate.judges.meter import Meter
from hitrate.judges.model_judge import ModelJudge
from hitrate.judges.registry import Judges
from hitrate.settings import load_settings

Recipe = Callable[[Question], tuple[int, float, int]]
"""Gives the option chosen, its score and the calls made."""


class Result(BaseModel):
    judge: str
    hitrate: Summary
    usual: Summary | None
    auroc_gain: Estimate | None
    """On the pairs that both recipes were given."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pair_files.add_arguments(parser)
    parser.add_argument("--judge", help="provider:model or a name in hitrate.toml; HITRATE_JUDGE by default")
    parser.add_argument("--usual-limit", type=int, help="give the usual recipe only this many of the pairs")
    parser.add_argument("--keep", type=Path, help="a file that keeps each answer, so that a run can be resumed")
    parser.add_argument("--json", action="store_true")


def run(arguments: argparse.Namespace) -> None:
    pairs = pair_files.select(arguments)
    with closing(Judges(load_settings().judges)) as judges:
        judge = judges.get(arguments.judge or judges.config.default)
        assert isinstance(judge, ModelJudge)
        result = measure(judge, pairs, arguments.usual_limit, KeptTrials(arguments.keep))
    if arguments.json:
        print(result.model_dump_json(indent=2))
    else:
        _show(result)


def measure(judge: ModelJudge, pairs: Sequence[Pair], usual_limit: int | None, kept: KeptTrials) -> Result:
    # The first decision loads a local model and settles the signal, so it is not timed.
    name = judge.judge(Question("Which is a colour?", lettered(["Red", "Loud"])), explain=False).judge
    ours, usual = [], []
    for index, pair in enumerate(track(pairs, "Judging", console=Console(stderr=True), transient=True)):
        ours.append(kept.get(f"{name} hitrate", pair, partial(_try, partial(_ask_hitrate, judge))))
        if usual_limit is None or index < usual_limit:
            usual.append(kept.get(f"{name} usual", pair, partial(_try, partial(_ask_usual, judge))))
    return Result(
        judge=name,
        hitrate=summarise(ours),
        usual=summarise(usual) if usual else None,
        auroc_gain=auroc_gain(ours[: len(usual)], usual) if usual else None,
    )


def _ask_hitrate(judge: ModelJudge, question: Question) -> tuple[int, float, int]:
    verdict = judge.judge(question, explain=False)
    choice = choose(verdict.probabilities)
    return choice.index, choice.separation, verdict.judging.calls


def _ask_usual(judge: ModelJudge, question: Question) -> tuple[int, float, int]:
    """A panel is compared with its first member."""
    meter = Meter()
    quirks = judge.provider_memory.peek().quirks[0]
    index, confidence = ask_usual(judge.scorers[0], question, meter, quirks)
    return index, confidence, meter.stamp(Judging()).calls


def _try(recipe: Recipe, pair: Pair) -> Trial:
    started = time.perf_counter()
    try:
        index, score, calls = recipe(pair.question)
    except (JudgeFailed, TooLarge):
        return Trial(pair.group, False, None, 0, time.perf_counter() - started)
    return Trial(pair.group, "AB"[index] == pair.best, score, calls, time.perf_counter() - started)


def _show(result: Result) -> None:
    summaries = {"hitrate (separation)": result.hitrate, "usual (stated confidence)": result.usual}
    columns = [summary for summary in summaries.values() if summary]
    table = Table("", *list(summaries)[: len(columns)], title=result.judge, caption="With 95% intervals")
    table.add_row("Pairs", *(f"{column.n} ({column.unanswered} unanswered)" for column in columns))
    table.add_row("Accuracy", *(str(column.accuracy) for column in columns))
    table.add_row("AUROC", *(str(column.auroc) for column in columns))
    if result.auroc_gain:
        table.add_row("Gain, on shared pairs", str(result.auroc_gain))
    for bands in zip(*(column.bands for column in columns), strict=True):
        cells = (f"{band.hit_rate}, n={band.n}" for band in bands)
        table.add_row(f"Hit rate, {bands[0].lo} to {bands[0].hi}", *cells)
    table.add_row("Calls a decision", *(f"{column.calls:.2f}" for column in columns))
    table.add_row("Seconds a decision", *(f"{column.seconds:.2f}" for column in columns))
    Console(width=100).print(table)
