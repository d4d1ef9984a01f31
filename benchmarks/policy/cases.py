"""What spot checks, the guard and the proof must achieve, each through a real ledger."""

import argparse
import csv
import random
import time
from collections import Counter
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from benchmarks.policy import failures
from benchmarks.policy.bench import ADMIN, Bench, open_bench
from benchmarks.policy.proofs import outcomes
from benchmarks.policy.streams import Judge, Routed, Streams, Truth, right_at, share
from hitrate.alerts.models import AlertQuery
from hitrate.alerts.queries.alerts import list_alerts
from hitrate.decisions.outcomes import record_outcomes
from hitrate.decisions.record import record_decisions
from hitrate.domain.bins import BinQuery
from hitrate.policy.change import put_policy
from hitrate.policy.read import get_policy
from hitrate.policy.rules import PolicyQuery, PolicyRequest
from hitrate.reports.bins import bin_table


class Result(NamedTuple):
    holds: bool
    figures: str


def _put(bench: Bench, **rules: Any) -> None:
    put_policy(bench.ledger, ADMIN, PolicyRequest(**rules))


def _losses(bench: Bench) -> int:
    with bench.ledger.store.reading() as tx:
        return len(list_alerts(tx, ADMIN.project, AlertQuery(kind="auto_lost"), bench.times[0], 10_000))


def _of(streams: list[list[Routed]], choice: str | None) -> list[Routed]:
    return [row for stream in streams for row in stream if row.truth.choice == choice]


def _wrong_automated(stream: list[Routed]) -> int:
    return sum(row.auto and not row.truth.right for row in stream)


def _two_choices(rare_share: float, rare_rate: float) -> Judge:
    """The usual choice is always right."""

    def judge(chance: random.Random) -> Truth:
        rare = chance.random() < rare_share
        return Truth(not rare or chance.random() < rare_rate, 0.96, "rare" if rare else "usual")

    return judge


def flawless(streams: Streams, quick: bool) -> Result:
    """A judge that is never wrong: auto is never lost, and people see under 20%"""
    routed = streams.run(right_at(1), 2_500 if quick else 5_000, 125, timedelta(days=1))
    seen, losses = max(share(not row.auto for row in stream) for stream in routed), _losses(streams.bench)
    return Result(seen < 0.2 and not losses, f"people saw at most {seen:.1%}, {losses} losses")


def fall(streams: Streams, quick: bool) -> Result:
    """Proven, then 0.80, outcomes after every ten: lost in a median of 200 decisions or fewer"""
    streams.run(right_at(0.99), 600, 200)
    proven = [stream[-1].earned for stream in streams.run(right_at(0.99), 200 if quick else 1_000, 200)]
    routed = [stream for stream, kept in zip(streams.run(right_at(0.8), 250, 10), proven, strict=True) if kept]
    # To the last decision that had it, so that a loss that does not last is no loss.
    until = median(max(at for at, row in enumerate(stream, 1) if row.earned) for stream in routed)
    return Result(until <= 200, f"median {until:g}, with {median(map(_wrong_automated, routed)):g} wrong automated")


def late_fall(streams: Streams, quick: bool) -> Result:
    """Proven, then 0.80, outcomes 300 decisions late: a median of 110 or fewer wrong ones automated"""
    streams.run(right_at(0.99), 800, 200)
    streams.lag = 300
    proven = [stream[-1].earned for stream in streams.run(right_at(0.99), 400, 100)]
    routed = streams.run(right_at(0.8), 800, 50 if quick else 20)
    wrong = median(_wrong_automated(stream) for stream, kept in zip(routed, proven, strict=True) if kept)
    return Result(wrong <= 110, f"median {wrong:g}")


def complaints(streams: Streams, quick: bool) -> Result:
    """A true 0.98 whose automated misses all come back as complaints: auto stays, and the interval covers 0.98"""
    streams.complaints = True
    streams.run(right_at(0.98), 1_200, 200)
    routed = streams.run(right_at(0.98), 1_000 if quick else 4_000, 100)
    kept = share(row.earned for row in _of(routed, None))
    bins = [table.bins[9] for table in bin_table(streams.bench.ledger, ADMIN, BinQuery()).tables]
    covered = share((top.ci_low or 0) <= 0.98 <= (top.ci_high or 0) for top in bins)
    return Result(kept > 0.95 and covered >= 0.8, f"{kept:.1%} had auto or a spot check, {covered:.0%} covered")


def unanswered(streams: Streams, quick: bool) -> Result:
    """Spot checks are never answered: auto is lost when they fall due, and why says so"""
    streams.answers_spot_checks = False
    streams.run(right_at(1), 600, 200)

    def whys(wait: timedelta) -> list[str]:
        streams.bench.wait(wait)
        tops = [series.bins[9] for series in get_policy(streams.bench.ledger, ADMIN, PolicyQuery()).series]
        return [top.why for top in tops if top.action != "auto"]

    early, due = whys(timedelta(days=13)), whys(timedelta(days=1))
    said = sum("spot checks" in why for why in due)
    return Result(not early and said == streams.count, f"lost by {len(early)} early, and by {said} when due")


def bad_merges(streams: Streams, quick: bool) -> Result:
    """90% flawless holds and 10% merges that are 20% wrong: under 5% of merges and over 60% of holds get auto"""
    routed = streams.run(_two_choices(0.1, 0.8), 2_000, 100 if quick else 50)
    merges, holds = (share(row.auto for row in _of(routed, choice)) for choice in ("rare", "usual"))
    return Result(merges < 0.05 and holds > 0.6, f"{merges:.1%} of merges, {holds:.1%} of holds")


def bad_fifth(streams: Streams, quick: bool) -> Result:
    """Once proven, a fifth of decisions are of a choice that is 30% wrong: the flawless rest keep auto"""
    streams.run(_two_choices(0.2, 1), 400, 200)
    routed = streams.run(_two_choices(0.2, 0.7), 1_000 if quick else 3_000, 50)
    rest, bad = (share(row.earned for row in _of(routed, choice)) for choice in ("usual", "rare"))
    return Result(rest > 0.95, f"{rest:.1%} of the rest had auto or a spot check, and {bad:.1%} of that choice")


def rare_fall(streams: Streams, quick: bool) -> Result:
    """A choice with 5% of the traffic and 300 good outcomes falls to 0.50: a median of 30 or fewer wrong automated"""
    streams.run(_two_choices(0.5, 1), 600, 600)
    routed = streams.run(_two_choices(0.05, 0.5), 2_000, 100)
    wrong, late = median(map(_wrong_automated, routed)), [stream[-300:] for stream in routed]
    still, rest = (share(row.earned for row in _of(late, choice)) for choice in ("rare", "usual"))
    return Result(
        wrong <= 30 and still < 0.5, f"median {wrong:g}; at the end {still:.0%} have it, {rest:.0%} of the rest"
    )


def pull_requests(streams: Streams, quick: bool) -> Result:
    """700 pull requests, 15% held and voided, hold barred, merges 99.5% right and a week late: merges earn auto"""

    def judge(chance: random.Random) -> Truth:
        held = chance.random() < 0.15
        return Truth(chance.random() < 0.995, 0.96, "hold" if held else "merge", void=held)

    _put(streams.bench, choices={"hold": {"allow_auto": False}})
    streams.lag = 70
    routed = streams.run(judge, 700, 35, timedelta(days=3.5))
    earned, holds = share(any(row.auto for row in stream) for stream in routed), _of(routed, "hold")
    merges = share(row.auto for row in _of(routed, "merge"))
    return Result(earned > 0.9 and not any(row.auto for row in holds), f"in {earned:.0%}; {merges:.0%} of merges")


def ticket_router(streams: Streams, quick: bool) -> Result:
    """A calibrated router, Beta(6, 0.9), 14 queues, 1% void, 18,000 tickets: 15% or more automated, under 3% wrong"""

    def judge(chance: random.Random) -> Truth:
        confidence = chance.betavariate(6, 0.9)
        return Truth(chance.random() < confidence, confidence, f"queue {chance.randrange(14)}", chance.random() < 0.01)

    routed = streams.run(judge, 18_000, 1_500 if quick else 300, timedelta(days=1))
    rows = [row for stream in routed for row in stream]
    automated, wrong = share(row.auto for row in rows), share(not row.truth.right for row in rows if row.auto)
    each = ", ".join(f"{share(row.auto for row in stream):.0%}" for stream in routed)
    # The quick form waits five times as long for outcomes, and one stream varies by several points.
    least = 0.1 if quick else 0.15
    return Result(automated >= least and wrong < 0.03, f"{automated:.1%} automated ({each}), {wrong:.1%} wrong")


def sampled(streams: Streams, quick: bool) -> Result:
    """200,000 decisions at a true 0.99, with sample 0.01: auto is earned"""
    _put(streams.bench, sample=0.1 if quick else 0.01)
    [routed] = streams.run(right_at(0.99), *((8_000, 1_000) if quick else (200_000, 10_000)))
    first = next((at for at, row in enumerate(routed) if row.auto), None)
    return Result(routed[-1].earned, f"from decision {first}; {share(row.auto for row in routed):.0%} automated")


Case = Callable[[Streams, bool], Result]
CASES: dict[Case, int] = {
    flawless: 2,
    fall: 15,
    late_fall: 9,
    complaints: 5,
    unanswered: 3,
    bad_merges: 12,
    bad_fifth: 4,
    rare_fall: 7,
    pull_requests: 10,
    ticket_router: 3,
    sampled: 1,
}
"""Each with its number of streams."""


def run_case(case: Case, streams: int, seed: int, *, quick: bool = False) -> Result:
    with open_bench() as bench:
        return case(Streams(bench, streams, seed), quick)


def wrongly_proven(streams: int, decisions: int, seed: int) -> Result:
    """A true 0.949, and each way of hiding misses: proven in at most 5% of streams"""

    def just_short(chance: random.Random, length: int) -> failures.Stream:
        return failures.Stream(list(outcomes(chance, 0.949, length)), [], lambda _: {"confidence": 0.995})

    chance = random.Random(seed)
    counts = {
        scenario.__name__: failures.promoted([scenario(chance, decisions) for _ in range(streams)])
        for scenario in (just_short, *failures.SCENARIOS)
    }
    return Result(max(counts.values()) <= 0.05 * streams, f"of {streams}: {counts}")


def real_answers(file: Path, seed: int) -> Result:
    """A file of real answers in random order, 2,000 at a time: 5% or more automated, and no series past 5%"""
    with file.open(newline="") as opened:
        rows = list(csv.DictReader(opened))
    random.Random(seed).shuffle(rows)
    automated: Counter[tuple[str, str]] = Counter()
    wrong: Counter[tuple[str, str]] = Counter()
    with open_bench() as bench:
        Streams(bench, 0, seed)
        for start in range(0, len(rows), 2_000):
            some = rows[start : start + 2_000]
            items = [{name: row[name] for name in ("ref", "category", "judge")} for row in some]
            scored = [{**item, "confidence": float(row["confidence"])} for item, row in zip(items, some, strict=True)]
            pairs = list(zip(some, bench.send(record_decisions, scored), strict=True))
            owed = [{"ref": row["ref"], "correct": row["correct"] == "1"} for row, receipt in pairs if receipt.owed]
            bench.send(record_outcomes, owed)
            bench.wait(timedelta(minutes=1))
            for row in (row for row, receipt in pairs if receipt.action == "auto"):
                automated[row["category"], row["judge"]] += 1
                wrong[row["category"], row["judge"]] += row["correct"] != "1"
    worst = max((wrong[series] / count for series, count in automated.items()), default=0)
    total = automated.total()
    figures = f"{total / len(rows):.1%} automated, {wrong.total() / max(total, 1):.1%} wrong, worst series {worst:.1%}"
    return Result(total >= 0.05 * len(rows) and worst <= 0.05, figures)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--file", type=Path, help="Also a CSV with ref, category, judge, confidence and correct.")
    parser.add_argument("--only", nargs="+", help="The names of the cases to run.")
    parser.add_argument("--scale", type=int, default=1, help="Multiplies the number of streams.")


def run(arguments: argparse.Namespace) -> None:
    seed, scale = arguments.seed, arguments.scale
    runs: list[tuple[Callable[..., Result], Callable[[], Result]]] = [
        (case, partial(run_case, case, count * scale if count > 1 else 1, seed)) for case, count in CASES.items()
    ]
    runs.append((wrongly_proven, partial(wrongly_proven, 20 * scale, 600, seed)))
    if arguments.file:
        runs.append((real_answers, partial(real_answers, arguments.file, seed)))
    missed = False
    for case, measure in runs:
        if not arguments.only or case.__name__ in arguments.only:
            began = time.process_time()
            holds, figures = measure()
            missed = missed or not holds
            print(f"{case.__name__}. {case.__doc__}")
            print(f"  {'holds' if holds else 'MISSED'}: {figures} ({time.process_time() - began:.0f} s)", flush=True)
    raise SystemExit(missed)
