"""Seeded traffic through a real ledger, whose owed outcomes come some time after their decisions."""

import heapq
import itertools
import random
from datetime import timedelta

from sqlalchemy import select

from hitrate.policy.draw import SECRET_SUBJECT
from hitrate.policy.updater.worker import update_policy_state
from hitrate.store.saved_state import WHOLE_LEDGER, save_state
from hitrate.store.tables.decisions import decisions


def seed_draws(ledger, seed):
    """Call it before the first decision. A draw also depends on the decision's ref."""
    ledger.store.write(lambda tx: save_state(tx, WHOLE_LEDGER, SECRET_SUBJECT, str(seed)))


def owed_refs(ledger, refs):
    with ledger.store.reading() as tx:
        owed = set(tx.scalars(select(decisions.c.ref).where(decisions.c.owed, decisions.c.ref.in_(refs))))
    return [ref for ref in refs if ref in owed]


class Stream:
    """`lag` takes a random generator and gives days. `fields` gives a decision's fields and whether it is right."""

    def __init__(self, traffic, clock, lag, fields, seed=1):
        seed_draws(traffic.ledger, seed)
        self.traffic, self.clock, self.lag, self.fields = traffic, clock, lag, fields
        self._random, self._numbers, self._coming = random.Random(seed), itertools.count(), []

    def step(self, count, days):
        """Sends `count` decisions, lets `days` pass, and reports the outcomes that have come."""
        made = {f"s{next(self._numbers)}": self.fields(self._random) for _ in range(count)}
        refs = list(made)
        columns = {name: lambda place, name=name: made[refs[place]][0][name] for name in made[refs[0]][0]}
        self.traffic.record(count, ref=refs.__getitem__, **columns)
        for ref in owed_refs(self.traffic.ledger, refs):
            heapq.heappush(self._coming, (self.clock() + timedelta(days=self.lag(self._random)), ref, made[ref][1]))
        self.clock.advance(days=days)
        came = []
        while self._coming and self._coming[0][0] <= self.clock():
            came.append(heapq.heappop(self._coming))
        for correct in (True, False):
            if reported := [ref for _, ref, right in came if right is correct]:
                self.traffic.report(reported, correct=correct)
        update_policy_state(self.traffic.ledger)
