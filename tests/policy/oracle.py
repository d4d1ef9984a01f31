"""A bin's proof, worked out from what a test sent by the rules of docs/guides/policy.md, with no server code."""

import math
from datetime import datetime
from statistics import mean
from typing import NamedTuple


class Sent(NamedTuple):
    bin: int
    task: str
    at: datetime
    correct: bool | None = None


class Expected(NamedTuple):
    hits: int
    misses: int
    proven: bool
    lost: bool
    waiting: bool
    overdue: int
    repeats: int


SHARES = {8: 0.1, 9: 0.35}


def expected_proofs(sent, starts, rules, now):
    """The proofs of the top two deciles, each of which begins at its place in `starts`. No score reaches 0.95."""
    bins = {index: _Bin(rules.max_error) for index in SHARES}
    for place, row in enumerate(sent):
        proof = bins[row.bin]
        if place < starts[row.bin]:
            continue
        if row.task in {earlier.task for earlier in sent[starts[row.bin] : place]}:
            proof.repeats += 1
            continue
        late = row.correct is None and row.at + rules.outcome_due <= now
        proof.overdue += late
        proof.take(False if late else row.correct, SHARES[row.bin] + SHARES[9] * (row.bin == 8 and bins[9].proven))
    return {index: proof.expected() for index, proof in bins.items()}


class _Bin:
    def __init__(self, limit):
        self.limit, self.results, self.suspicion = limit, [], 1.0
        self.proven = self.lost = False
        self.overdue = self.repeats = 0

    def odds(self, rate, results):
        hits = results.count(True)
        return (rate / self.limit) ** (len(results) - hits) * ((1 - rate) / (1 - self.limit)) ** hits

    def take(self, result, share):
        if self.proven:
            worse = min(3 * self.limit, (1 + self.limit) / 2)
            self.suspicion = max(1.0, self.suspicion * self.odds(worse, [result is not False]))
            if self.suspicion >= math.exp(7):
                self.results, self.proven, self.lost, self.suspicion = [], False, True, 1.0
            return
        self.results.append(result)
        weights = {0: 0.7, 100: 0.15, 200: 0.075, 400: 0.0375}
        e_value = sum(
            weight * mean(self.odds(self.limit * part, self.results[start:]) for part in (0.8, 0.6, 0.4, 0.2, 0.1))
            for start, weight in weights.items()
            if start <= len(self.results)
        )
        if result and e_value >= 20 / share:
            self.proven, self.lost = True, False

    def expected(self):
        hits, misses, waiting = self.results.count(True), self.results.count(False), None in self.results
        return Expected(hits, misses, self.proven, self.lost, waiting and not self.proven, self.overdue, self.repeats)
