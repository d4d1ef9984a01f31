"""Wrong promotions, and the time to earn and to lose auto, through the prover that the server uses."""

import argparse
import math
import random
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from statistics import median

from hitrate.domain.specs import DECILES
from hitrate.policy.bands import bands_for
from hitrate.policy.rules import Rules
from hitrate.policy.state import Proof, ProofRow
from hitrate.policy.stats.open_proof import OpenProofs

BANDS = bands_for(Rules(), DECILES)
ROW = ProofRow(seq=1, job_id="", score=0.97, outcome="pending", made_at=datetime(2026, 1, 1, tzinfo=UTC))


def outcomes(chance: random.Random, rate: float, length: int) -> Iterator[bool]:
    return (chance.random() < rate for _ in range(length))


def until_it_turns(proof: Proof, results: Iterable[bool], score: float = 0.97) -> float:
    """The outcomes that it takes to prove any band that holds `score`, or to lose all. Infinite if they never do."""
    places, row = BANDS.holding(score, None), ROW._replace(score=score)
    proofs = OpenProofs(BANDS, dict.fromkeys(places, proof))
    for count, result in enumerate(results, 1):
        for place in reversed(places):
            proofs[place].take(row, result)
        if any(proofs[place].proven for place in places) != proof.proven:
            return count
    return math.inf


def promotions(rate: float, streams: int, length: int, seed: int) -> list[float]:
    chance = random.Random(f"{seed} {rate}")
    return [until_it_turns(Proof(), outcomes(chance, rate, length)) for _ in range(streams)]


def losses(rate: float, streams: int, length: int, seed: int) -> list[float]:
    """Each stream is proven, and then has the true rate `rate`. Every outcome is reported."""
    chance = random.Random(f"{seed} fall {rate}")
    return [until_it_turns(Proof(proven=True), outcomes(chance, rate, length)) for _ in range(streams)]


def share_finite(counts: list[float]) -> float:
    return sum(map(math.isfinite, counts)) / len(counts)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--streams", type=int, default=1_000)
    parser.add_argument("--outcomes", type=int, default=5_000)


def run(arguments: argparse.Namespace) -> None:
    size = arguments.streams, arguments.outcomes, arguments.seed
    print(f"{arguments.streams:,} streams of {arguments.outcomes:,} outcomes")
    for rate in (0.92, 0.94, 0.949, 0.97, 0.98, 0.99, 1):
        counts = promotions(rate, *size)
        print(f"true {rate}: promoted in {share_finite(counts):.1%}, median outcomes {median(counts):g}")
    for rate in (0.6, 0.8, 0.92, 0.97, 0.99):
        counts = losses(rate, *size)
        print(f"proven, then {rate}: lost in {share_finite(counts):.1%}, median outcomes {median(counts):g}")
