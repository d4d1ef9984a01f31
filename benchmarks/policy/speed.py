"""What routing, updating the policy and the bin table cost as one series grows."""

import argparse
import random
import time
from collections.abc import Callable
from datetime import timedelta
from statistics import median

from benchmarks.policy.bench import ADMIN, Bench, open_bench
from hitrate.decisions.outcomes import record_outcomes
from hitrate.decisions.record import record_decisions
from hitrate.domain.bins import BinQuery
from hitrate.reports.bins import bin_table

_REPEATS = 15


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 200_000])
    parser.add_argument("--database", help="The URL of an empty database. Without it, a throwaway SQLite file.")


def _milliseconds(work: Callable[[], object], before: Callable[[], object] = lambda: None) -> float:
    """Of this process's CPU, which a busy machine disturbs less than it does the wall clock."""
    times = []
    for _ in range(_REPEATS):
        before()
        started = time.process_time()
        work()
        times.append((time.process_time() - started) * 1000)
    return median(times)


class _Feed:
    """Scores from 0.5 to 1 that are right as often as they say, but for the top bin, which gets proven."""

    def __init__(self, bench: Bench, seed: int) -> None:
        self.bench, self.chance, self.scores = bench, random.Random(seed), list[float]()

    def decide(self, count: int) -> range:
        places = range(len(self.scores), len(self.scores) + count)
        self.scores += [self.chance.uniform(0.5, 1) for _ in places]
        records = [{"ref": str(at), "judge": "j", "confidence": self.scores[at], "task": str(at)} for at in places]
        self.bench.send(record_decisions, records)
        return places

    def settle(self, count: int) -> None:
        rates = {at: 0.99 if self.scores[at] >= 0.9 else self.scores[at] for at in self.decide(count)}
        reports = [{"ref": str(at), "correct": self.chance.random() < rate} for at, rate in rates.items()]
        self.bench.send(record_outcomes, reports)

    def correct(self) -> None:
        place = self.chance.choice([at for at in range(200) if self.scores[at] < 0.9])
        report = {"ref": str(place), "void": True, "correction": True}
        self.bench.send(record_outcomes, [report, {"ref": str(place), "correct": True, "correction": True}])

    def update_policy(self) -> None:
        self.bench.wait(timedelta(seconds=5))


def run(arguments: argparse.Namespace) -> None:
    with open_bench(arguments.database) as bench:
        feed = _Feed(bench, arguments.seed)
        for size in arguments.sizes:
            added = size - len(feed.scores)
            while (left := size - len(feed.scores)) > 0:
                feed.settle(min(left, 10_000))
            started = time.process_time()
            feed.update_policy()
            rate = added / (time.process_time() - started)
            costs = {
                "read 100 outcomes and refit": _milliseconds(feed.update_policy, lambda: feed.settle(100)),
                "read an early correction": _milliseconds(feed.update_policy, feed.correct),
                "bin table": _milliseconds(lambda: bin_table(bench.ledger, ADMIN, BinQuery())),
                "record and settle one": _milliseconds(lambda: feed.settle(1)),
            }
            shown = ", ".join(f"{name} {cost:.1f} ms" for name, cost in costs.items())
            print(f"{size:,} decisions: catch up at {rate:,.0f} rows a second, {shown}", flush=True)
