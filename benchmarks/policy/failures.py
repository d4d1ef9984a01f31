"""Ways in which a bad judge gets promoted, through a real ledger, beside the same prover without the rule."""

import argparse
import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta

from benchmarks.policy.bench import ADMIN, Item, open_bench
from benchmarks.policy.proofs import outcomes, until_it_turns
from hitrate.decisions.actions import report_actions
from hitrate.decisions.outcomes import record_outcomes
from hitrate.decisions.record import record_decisions
from hitrate.domain.requests import OutcomeRequest, RecordRequest
from hitrate.files.import_models import FileRow, ImportRules
from hitrate.policy.read import get_policy
from hitrate.policy.rules import PolicyQuery
from hitrate.policy.state import Proof
from hitrate.transfer.import_file import import_rows

TOP_BIN = 9


@dataclass
class Stream:
    """Results are in the order of the decisions. What is reported is their truth, unless a scenario changes it."""

    results: list[bool]
    naive: list[bool]
    """What a proof without the rule would read."""
    fields: Callable[[int], Item] = lambda _: {}
    reports: dict[int, Item | None] = field(default_factory=dict)
    late: set[int] = field(default_factory=set)
    edited: list[int] = field(default_factory=list)
    imported: bool = False
    bin: int = TOP_BIN


def pooled(chance: random.Random, length: int) -> Stream:
    """A band at 0.88, beside one at 0.995 with nine times the traffic"""
    results = [chance.random() < (0.995 if place % 10 else 0.88) for place in range(length)]
    return Stream(results, results, lambda place: {} if place % 10 else {"confidence": 0.85}, bin=8)


def slow_misses(chance: random.Random, length: int) -> Stream:
    """A true 0.90 whose misses are reported five days after its hits"""
    results = list(outcomes(chance, 0.9, length))
    return Stream(results, sorted(results, reverse=True), late=set(_misses(results)))


def silent_misses(chance: random.Random, length: int) -> Stream:
    """A true 0.85 whose misses are never reported"""
    results = list(outcomes(chance, 0.85, length))
    return Stream(results, [True] * sum(results), reports=dict.fromkeys(_misses(results)))


def hidden_misses(chance: random.Random, length: int) -> Stream:
    """A true 0.85 with 90% of its misses voided, or mended and called right"""
    results = list(outcomes(chance, 0.85, length))
    hidden = [place for place in _misses(results) if chance.random() < 0.9]
    voided, edited_not_upheld = set(hidden[::2]), hidden[1::2]
    naive = [result or place in edited_not_upheld for place, result in enumerate(results) if place not in voided]
    reports: dict[int, Item | None] = {p: {"void": True} if p in voided else {"correct": True} for p in hidden}
    return Stream(results, naive, reports=reports, edited=edited_not_upheld)


def sorted_file(chance: random.Random, length: int) -> Stream:
    """A true 0.70, sorted hits first and imported with --as-evidence"""
    results = sorted(outcomes(chance, 0.7, length), reverse=True)
    return Stream(results, results, imported=True)


def repeats(chance: random.Random, length: int) -> Stream:
    """A true 0.92, each question asked 20 times"""
    results = [result for result in outcomes(chance, 0.92, length // 20) for _ in range(20)]
    return Stream(results, results, lambda place: {"task": f"Question {place // 20}", "options": ["a", "b"]})


SCENARIOS = [pooled, slow_misses, silent_misses, hidden_misses, sorted_file, repeats]


def _misses(results: list[bool]) -> Iterator[int]:
    return (place for place, result in enumerate(results) if not result)


def promoted(streams: list[Stream]) -> int:
    """How many were ever proven. Each is a category of its own."""
    ever: set[str] = set()
    with open_bench() as bench:

        def look(after: timedelta) -> None:
            bench.wait(after)
            for series in get_policy(bench.ledger, ADMIN, PolicyQuery()).series:
                index = streams[int(series.category)].bin
                bands = [series.bins[index], *(series.bands if index == TOP_BIN else ())]
                if any(band.state != "unproven" for band in bands):
                    ever.add(series.category)

        late: list[Item] = []
        for number, stream in enumerate(streams):
            records: list[Item] = []
            reports: list[Item] = []
            for place, result in enumerate(stream.results):
                key: Item = {"ref": f"{number}-{place}"}
                records.append(key | {"category": str(number), "judge": "j", "confidence": 0.95} | stream.fields(place))
                if (report := stream.reports.get(place, {"correct": result})) is not None:
                    (late if place in stream.late else reports).append(key | report)
            if stream.imported:
                rows = (
                    FileRow(line, ref=record["ref"], record=RecordRequest(**record), outcome=OutcomeRequest(**report))
                    for line, (record, report) in enumerate(zip(records, reports, strict=True))
                )
                import_rows(bench.ledger, ADMIN, rows, lambda *_: None, ImportRules(as_evidence=True))
                continue
            bench.send(record_decisions, records)
            bench.send(report_actions, [{"ref": f"{number}-{place}", "taken": "edited"} for place in stream.edited])
            bench.send(record_outcomes, reports)
        look(timedelta(days=5))
        bench.send(record_outcomes, late)
        look(timedelta(days=10))
    return len(ever)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--streams", type=int, default=50)
    parser.add_argument("--decisions", type=int, default=1_000)


def run(arguments: argparse.Namespace) -> None:
    print(f"Promoted, of {arguments.streams} streams of {arguments.decisions:,} decisions")
    for scenario in SCENARIOS:
        chance = random.Random(arguments.seed)
        streams = [scenario(chance, arguments.decisions) for _ in range(arguments.streams)]
        naive = sum(math.isfinite(until_it_turns(Proof(), stream.naive)) for stream in streams)
        print(f"{scenario.__doc__}: {naive} without the rule, {promoted(streams)} in hitrate", flush=True)
