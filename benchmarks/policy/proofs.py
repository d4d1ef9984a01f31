"""Wrong promotions, and the time to earn and to lose auto, through the prover that the server uses."""

import argparse
import math
import random
from collections.abc import Iterable, Iterator
from statistics import median

from hitrate.domain.specs import DECILES
from hitrate.policy.rules import Rules
from hitrate.policy.state import Proof
from hitrate.policy.stats.sequential_test import prover_for

PROVER = prover_for(Rules().max_error, len(DECILES.bins))


def outcomes(chance: random.Random, rate: float, length: int) -> Iterator[bool]:
    return (chance.random() < rate for _ in range(length))


def until_it_turns(proof: Proof, results: Iterable[bool]) -> float:
    """The outcomes that it takes to prove an unproven bin, or to lose a proven one. Infinite if they never do."""
    was_proven = proof.proven
    for count, result in enumerate(results, 1):
        proof = PROVER.advance(proof, (result,))
        if proof.proven != was_proven:
            return count
    return math.inf


def promotions(rate: float, streams: int, length: int, seed: int) -> list[float]:
    chance = random.Random(f"{seed} {rate}")
    return [until_it_turns(Proof(), outcomes(chance, rate, length)) for _ in range(streams)]


def losses(rate: float, streams: int, length: int, seed: int) -> list[float]:
    """Each stream is proven at 0.99, and then falls to `rate`."""
    chance = random.Random(f"{seed} fall {rate}")
    proven: list[Proof] = []
    while len(proven) < streams:
        if (proof := PROVER.advance(Proof(), outcomes(chance, 0.99, 600))).proven:
            proven.append(proof)
    return [until_it_turns(proof, outcomes(chance, rate, length)) for proof in proven]


def share_finite(counts: list[float]) -> float:
    return sum(map(math.isfinite, counts)) / len(counts)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--streams", type=int, default=1_000)
    parser.add_argument("--outcomes", type=int, default=5_000)


def run(arguments: argparse.Namespace) -> None:
    size = arguments.streams, arguments.outcomes, arguments.seed
    print(f"{arguments.streams:,} streams of {arguments.outcomes:,} outcomes")
    for rate in (0.92, 0.94, 0.949, 0.97, 0.98, 0.99):
        counts = promotions(rate, *size)
        print(f"true {rate}: promoted in {share_finite(counts):.1%}, median outcomes {median(counts):g}")
    for rate in (0.6, 0.8, 0.92, 0.97, 0.99):
        counts = losses(rate, *size)
        print(f"from 0.99 to {rate}: lost in {share_finite(counts):.1%}, median outcomes {median(counts):g}")
