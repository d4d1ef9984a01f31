"""Streams of decisions through a real ledger, whose callers report an outcome only where one is owed."""

import random
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from typing import NamedTuple

from benchmarks.policy.bench import Bench, Item
from hitrate.decisions.outcomes import record_outcomes
from hitrate.decisions.record import record_decisions
from hitrate.policy.draw import SECRET_SUBJECT
from hitrate.store.saved_state import WHOLE_LEDGER, save_state


class Truth(NamedTuple):
    right: bool
    confidence: float = 0.97
    choice: str | None = None
    void: bool = False


class Routed(NamedTuple):
    truth: Truth
    auto: bool
    spot_check: bool

    @property
    def earned(self) -> bool:
        return self.auto or self.spot_check


Judge = Callable[[random.Random], Truth]


def right_at(rate: float) -> Judge:
    return lambda chance: Truth(chance.random() < rate)


@dataclass
class Streams:
    """Independent streams, each a category of its own. One seed gives the decisions and the ledger's draws."""

    bench: Bench
    count: int
    seed: int
    lag: int = 0
    """How many of a stream's decisions are routed before an outcome comes."""
    complaints: bool = False
    """Whether every miss is reported, owed or not."""
    answers_spot_checks: bool = True
    _sent: int = 0
    _unreported: deque[tuple[int, list[Item]]] = field(default_factory=deque)

    def __post_init__(self) -> None:
        self._chance = random.Random(self.seed)
        self.bench.ledger.store.write(lambda tx: save_state(tx, WHOLE_LEDGER, SECRET_SUBJECT, str(self.seed)))

    def run(
        self, judge: Judge, decisions: int, step: int, pause: timedelta = timedelta(minutes=1)
    ) -> list[list[Routed]]:
        """Sends each stream `decisions` more, and after every `step` of them the outcomes that are due."""
        routed: list[list[Routed]] = [[] for _ in range(self.count)]
        for _ in range(decisions // step):
            sent = [(stream, place, judge(self._chance)) for stream in range(self.count) for place in range(step)]
            items: list[Item] = [
                {"ref": f"{stream}-{self._sent + place}", "category": str(stream), "judge": "j"}
                | {"confidence": truth.confidence, "choice": truth.choice}
                for stream, place, truth in sent
            ]
            reports: list[Item] = []
            receipts = self.bench.send(record_decisions, items)
            for (stream, _, truth), item, receipt in zip(sent, items, receipts, strict=True):
                routed[stream].append(Routed(truth, receipt.action == "auto", bool(receipt.spot_check)))
                asked = receipt.owed and (self.answers_spot_checks or not receipt.spot_check)
                if asked or (self.complaints and not truth.right):
                    reports.append({"ref": item["ref"], **({"void": True} if truth.void else {"correct": truth.right})})
            self._sent += step
            self._unreported.append((self._sent + self.lag, reports))
            while self._unreported and self._unreported[0][0] <= self._sent:
                self.bench.send(record_outcomes, self._unreported.popleft()[1])
            self.bench.wait(pause)
        return routed


def share(flags: Iterable[bool]) -> float:
    found = list(flags)
    return sum(found) / max(len(found), 1)
